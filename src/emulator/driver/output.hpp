// What kernels print. As on a GPU it is held back until a call flushes it, and polling is not such a call.
#pragma once

#include <cstdio>
#include <string>

namespace tiller::emulator::driver {

// Both work with or without the driver's lock.
void hold_output(std::FILE* file, const std::string& text);
void flush_output();

}  // namespace tiller::emulator::driver
