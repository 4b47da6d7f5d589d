// The library's side of TILLER_CU and TILLER_NVRTC.
#pragma once

#include "runtime/entry_point.hpp"
#include "runtime/library.hpp"
#include "tiller/detail/native_call.hpp"

namespace tiller::detail {

[[nodiscard]] Result<void> call_in(const Library& library, FaultPoint which, const NativeCall& call);

}  // namespace tiller::detail
