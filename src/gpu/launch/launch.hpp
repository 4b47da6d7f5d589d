// Launching one kernel, in the general way: converts what it may, and gives a reason for each refusal.
#pragma once

#include "tiller/stream.hpp"

namespace tiller::detail {

[[nodiscard, gnu::hot]] Result<void> launch_any(const Stream& stream, const Located<const Kernel&>& kernel,
                                                const LaunchShape& shape, std::span<const Argument> arguments);

}  // namespace tiller::detail
