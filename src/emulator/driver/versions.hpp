// When each exported symbol first appeared in NVIDIA's driver.
#pragma once

#include <string_view>

namespace tiller::emulator::driver {

// 12040 for CUDA 12.4, or 0 for a symbol that is older than any driver that the emulator poses as.
int introduced_in(std::string_view symbol);

}  // namespace tiller::emulator::driver
