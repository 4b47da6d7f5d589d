#include "gpu/launch/shape.hpp"

namespace tiller::detail {
namespace {

constexpr uint64_t kMaxCluster = 8;  // The most that every device with clusters allows.

// So that a size which was negative reads as one.
int64_t shown(uint64_t size) { return static_cast<int64_t>(size); }

[[gnu::cold]] Error out_of_range(const KernelState& kernel, const char* what, const Dim3& size, const Dim3& limit) {
  const int axis = size.x - 1 >= limit.x ? 0 : size.y - 1 >= limit.y ? 1 : 2;
  const uint64_t value = axis == 0 ? size.x : axis == 1 ? size.y : size.z;
  const uint64_t most = axis == 0 ? limit.x : axis == 1 ? limit.y : limit.z;
  return make_error(Code::kArgumentOutOfRange, "the {} of {} is {} along {}, and must be from 1 to {}", what,
                    kernel.signature.name, shown(value), "xyz"[axis], most);
}

[[gnu::cold]] Error too_many_threads(const KernelState& kernel, uint64_t threads) {
  const int most = kernel.attributes.max_threads_per_block;
  Error error = make_error(Code::kArgumentOutOfRange, "a block of {} has {} threads, and its limit is {}",
                           kernel.signature.name, threads, most);
  if (most >= kernel.device->properties.max_threads_per_block) return error;
  return error.with(note("the device allows {}; this kernel's {} registers or its __launch_bounds__ allow fewer",
                         kernel.device->properties.max_threads_per_block, kernel.attributes.registers_per_thread));
}

[[gnu::cold]] Error too_much_shared(const KernelState& kernel, uint64_t bytes) {
  return make_error(Code::kArgumentOutOfRange, "{} is given {} bytes of dynamic shared memory, and its limit is {}",
                    kernel.signature.name, shown(bytes), kernel.attributes.max_dynamic_shared_bytes)
      .with(note("a block may have {} bytes, and the kernel declares {} itself",
                 kernel.device->properties.max_shared_bytes_per_block, kernel.attributes.static_shared_bytes));
}

uint64_t blocks_for(uint64_t threads, uint64_t block) { return (threads - 1) / block + 1; }

void narrow(const Dim3& size, unsigned (&to)[3]) {
  to[0] = static_cast<unsigned>(size.x);
  to[1] = static_cast<unsigned>(size.y);
  to[2] = static_cast<unsigned>(size.z);
}

// Rounds a cover up to whole clusters. A grid that was given in blocks must be whole already.
[[gnu::noinline]] Result<void> fit_clusters(const KernelState& kernel, const LaunchShape& shape, Dim3& grid) {
  const Dim3& cluster = shape.cluster;
  if (!within(cluster, {kMaxCluster, kMaxCluster, kMaxCluster})) {
    return fail(out_of_range(kernel, "cluster", cluster, {kMaxCluster, kMaxCluster, kMaxCluster}));
  }
  TILLER_ENSURE(kernel.device->properties.cluster_launch, Code::kNotSupported,
                "{} has no clusters, which need compute capability 9.0", kernel.device->properties.name);
  TILLER_ENSURE(cluster.x * cluster.y * cluster.z <= kMaxCluster, Code::kArgumentOutOfRange,
                "a cluster of {} has {} blocks, and the limit is {}", kernel.signature.name,
                cluster.x * cluster.y * cluster.z, kMaxCluster);
  const Dim3 whole(blocks_for(grid.x, cluster.x) * cluster.x, blocks_for(grid.y, cluster.y) * cluster.y,
                   blocks_for(grid.z, cluster.z) * cluster.z);
  TILLER_ENSURE(whole == grid || shape.unit == GridUnit::kThreads, Code::kInvalidArgument,
                "a grid of ({},{},{}) is not a whole number of clusters of ({},{},{})", grid.x, grid.y, grid.z,
                cluster.x, cluster.y, cluster.z);
  grid = whole;
  const Dim3& limit = kernel.device->properties.max_grid;
  return within(grid, limit) ? Result<void>() : fail(out_of_range(kernel, "grid", grid, limit));
}

[[gnu::noinline]] Result<void> check_cooperative(const KernelState& kernel, const Geometry& geometry) {
  const DeviceProperties& device = kernel.device->properties;
  TILLER_ENSURE(device.cooperative_launch, Code::kNotSupported, "{} has no cooperative launches", device.name);
  TILLER_TRY_ASSIGN(const int each, blocks_per_multiprocessor(kernel, geometry));
  const uint64_t blocks = uint64_t{geometry.grid[0]} * geometry.grid[1] * geometry.grid[2];
  TILLER_ENSURE(blocks <= static_cast<uint64_t>(each * device.multiprocessors), Code::kArgumentOutOfRange,
                "a cooperative grid of {} has {} blocks, and the limit is {}: {} on each of {} multiprocessors",
                kernel.signature.name, blocks, each * device.multiprocessors, each, device.multiprocessors);
  return {};
}

}  // namespace

// Whole warps along x, where neighbours are next to each other in memory.
Dim3 choose_block(const Dim3& extent, uint64_t max_threads) {
  Dim3 block = extent.z > 1 ? Dim3(32, 4, 2) : extent.y > 1 ? Dim3(32, 8) : Dim3(256);
  while (block.x * block.y * block.z > max_threads && block.x > 1)
    (block.z > 1 ? block.z : block.y > 1 ? block.y : block.x) /= 2;
  return block;
}

Result<void> resolve(KernelState& kernel, const LaunchShape& shape, Geometry& geometry) {
  const DeviceProperties& device = kernel.device->properties;
  const auto max_threads = static_cast<uint64_t>(kernel.attributes.max_threads_per_block);
  const bool covers = shape.unit == GridUnit::kThreads;
  TILLER_ENSURE(covers || shape.unit == GridUnit::kBlocks, Code::kArgumentOutOfRange, "{} is not a grid unit",
                shape.unit);

  const Dim3 block = covers && shape.block.x == 0 ? choose_block(shape.grid, max_threads) : shape.block;
  if (!within(block, device.max_block)) return fail(out_of_range(kernel, "block", block, device.max_block));
  if (block.x * block.y * block.z > max_threads) return fail(too_many_threads(kernel, block.x * block.y * block.z));
  if (shape.shared_bytes > kernel.attributes.max_dynamic_shared_bytes) {
    return fail(too_much_shared(kernel, shape.shared_bytes));
  }
  narrow(block, geometry.block);
  geometry.shared_bytes = static_cast<unsigned>(shape.shared_bytes);

  Dim3 grid = shape.grid;
  if (covers) {
    TILLER_ENSURE(shown(grid.x | grid.y | grid.z) >= 0, Code::kArgumentOutOfRange,
                  "{} cannot cover a negative extent: ({},{},{})", kernel.signature.name, shown(grid.x), shown(grid.y),
                  shown(grid.z));
    if (grid.x == 0 || grid.y == 0 || grid.z == 0) return {};
    grid = {blocks_for(grid.x, block.x), blocks_for(grid.y, block.y), blocks_for(grid.z, block.z)};
  }
  if (!within(grid, device.max_grid)) return fail(out_of_range(kernel, "grid", grid, device.max_grid));
  if (shape.cluster != Dim3(1)) {
    TILLER_TRY(fit_clusters(kernel, shape, grid));
    narrow(shape.cluster, geometry.cluster);
  }
  narrow(grid, geometry.grid);
  TILLER_TRY(kernel.allow_shared(shape.shared_bytes));
  geometry.cooperative = shape.cooperative;
  return shape.cooperative ? check_cooperative(kernel, geometry) : Result<void>();
}

Result<int> blocks_per_multiprocessor(const KernelState& kernel, const Geometry& geometry) {
  int blocks = 0;
  const auto threads = static_cast<int>(geometry.block[0] * geometry.block[1] * geometry.block[2]);
  TILLER_TRY(kernel.device->driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel.native, threads,
                                                                               geometry.shared_bytes));
  return blocks;
}

}  // namespace tiller::detail
