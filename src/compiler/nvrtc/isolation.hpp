// Keeps NVRTC from harming the process that calls it.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/nvrtc.hpp"

namespace tiller::detail {

// Calls nvrtcCompileProgram on a thread with a stack that suits its deeply recursive front end, and gives its status.
// The signal actions and the locale that NVRTC changes are put back when the last of any overlapping calls ends.
[[nodiscard]] Result<int32_t> compile_isolated(const Nvrtc& nvrtc, nvrtcProgram program,
                                               std::span<const char* const> options);

}  // namespace tiller::detail
