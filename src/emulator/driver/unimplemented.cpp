// A refusal for every function in cuda.h, so that a program which links one, or insists on
// finding it, still starts. They are weak, so the real functions replace them. Their parameters are never read.
namespace tiller::emulator::driver {

int refuse_unimplemented(const char* function);

#define UNIMPLEMENTED(name) \
  extern "C" __attribute__((weak, visibility("default"))) int name() { return refuse_unimplemented(#name); }
#include "functions.inc"

}  // namespace tiller::emulator::driver
