// Checks the descriptions of copies and fills, for streams and for graphs.
#pragma once

#include "emulator/driver/operation.hpp"

namespace tiller::emulator::driver {

[[nodiscard]] CUresult describe_copy(const CUDA_MEMCPY3D& request, Copy* copy);
[[nodiscard]] CUresult describe_fill(const CUDA_MEMSET_NODE_PARAMS& request, Fill* fill);

}  // namespace tiller::emulator::driver
