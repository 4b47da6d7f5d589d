// Turns a copy between any two strided layouts into few driver calls.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/driver.hpp"
#include "tiller/view.hpp"

namespace tiller::detail {

struct CopySide {
  // Row-major, with the extents of `shape`.
  static CopySide dense(const void* address, const View& shape);
  static CopySide strided(const View& view);

  CUdeviceptr address = 0;
  int64_t strides[kMaxRank] = {};  // In bytes.
  CUmemorytype type = CU_MEMORYTYPE_UNIFIED;
  CUcontext owner = nullptr;  // Of device memory.
};

// Such a copy takes the driver's peer form, since no other reaches another device's pool or mapped ranges.
inline bool between_devices(const CopySide& from, const CopySide& to) {
  return from.owner != nullptr && to.owner != nullptr && from.owner != to.owner;
}

// False only if the two sides are sure to share no byte.
bool may_overlap(const CopySide& from, const CopySide& to, const View& shape);

// The axes that are contiguous on both sides make a row, one more axis makes a pitched copy of rows, and the rest are
// looped over.
[[nodiscard]] Result<void> queue_copy(const Driver& driver, CUstream stream, const CopySide& from, const CopySide& to,
                                      const View& shape);

}  // namespace tiller::detail
