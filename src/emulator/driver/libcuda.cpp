// The names that libcuda.so.1 offers to a linker. None of these bodies runs: the loader uses the emulator's.

#define UNIMPLEMENTED(name) \
  extern "C" __attribute__((visibility("default"))) int name() { return 801; /* CUDA_ERROR_NOT_SUPPORTED */ }
#include "functions.inc"
