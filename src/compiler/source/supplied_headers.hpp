// The headers that every compile has: tiller/device.cuh, the probe, and the usual ones that NVRTC lacks or cannot read.
#pragma once

#include <span>
#include <string_view>

#include "tiller/compile.hpp"

namespace tiller::detail {

inline constexpr std::string_view kProbeHeader = "__tiller_probe.cuh";

// Names and texts end in a NUL.
std::span<const Header> supplied_headers();

}  // namespace tiller::detail
