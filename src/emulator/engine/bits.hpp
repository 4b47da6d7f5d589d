// Small helpers for bits and sizes.
#pragma once

#include <cstdint>

namespace tiller::emulator {

constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

}  // namespace tiller::emulator
