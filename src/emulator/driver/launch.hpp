// Checks a kernel launch, for streams and for graphs.
#pragma once

#include "emulator/driver/operation.hpp"

namespace tiller::emulator::driver {

// Completes a run whose shape is set: finds the function, checks the shape against it, and copies the arguments, which
// come as an array of pointers or packed in `extra`.
[[nodiscard]] CUresult bind_kernel(KernelRun* run, CUfunction handle, const std::shared_ptr<Context>& context,
                                   void** arguments, void** extra);

}  // namespace tiller::emulator::driver
