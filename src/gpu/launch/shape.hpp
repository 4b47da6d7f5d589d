// Checks a launch's shape against the kernel and the device.
#pragma once

#include "gpu/launch/kernel_state.hpp"

namespace tiller::detail {

// A shape as the driver takes it.
struct Geometry {
  bool empty() const { return grid[0] == 0; }
  bool clustered() const { return cluster[0] * cluster[1] * cluster[2] > 1; }
  bool operator==(const Geometry&) const = default;

  unsigned grid[3] = {};  // All zero where a cover has nothing to cover.
  unsigned block[3] = {};
  unsigned cluster[3] = {1, 1, 1};
  unsigned shared_bytes = 0;
  bool cooperative = false;
};

// A zero wraps round, and fails too.
inline bool within(const Dim3& size, const Dim3& limit) {
  return size.x - 1 < limit.x && size.y - 1 < limit.y && size.z - 1 < limit.z;
}

// The block for a cover that names none.
Dim3 choose_block(const Dim3& extent, uint64_t max_threads);

// Fails with the value and the limit that it is past. Opts the kernel into the shared memory, so the context must be
// current.
[[nodiscard]] Result<void> resolve(KernelState& kernel, const LaunchShape& shape, Geometry& geometry);

[[nodiscard]] Result<int> blocks_per_multiprocessor(const KernelState& kernel, const Geometry& geometry);

}  // namespace tiller::detail
