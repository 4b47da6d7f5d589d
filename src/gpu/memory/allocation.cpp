#include "gpu/memory/allocation.hpp"

#include <algorithm>
#include <bit>

#include "gpu/stream/stream_state.hpp"

namespace tiller {
namespace detail {
namespace {

bool on_host(Memory memory) { return memory == Memory::kPinned || memory == Memory::kMapped; }

Result<void> obtain(const Driver& driver, Memory memory, size_t bytes, void*& address) {
  if (on_host(memory)) {
    const unsigned mapping = memory == Memory::kMapped ? CU_MEMHOSTALLOC_DEVICEMAP : 0;
    return driver.cuMemHostAlloc(&address, bytes, CU_MEMHOSTALLOC_PORTABLE | mapping);
  }
  CUdeviceptr got = 0;
  TILLER_TRY(memory == Memory::kManaged ? driver.cuMemAllocManaged(&got, bytes, CU_MEM_ATTACH_GLOBAL)
                                        : driver.cuMemAlloc(&got, bytes));
  address = reinterpret_cast<void*>(got);
  return {};
}

Result<View> allocate_rows(DeviceState& device, ElementType type, size_t rows, size_t columns) {
  // The driver's own pitch need not be a whole number of elements, and a View's strides are.
  constexpr size_t kRowAlignment = 512;
  TILLER_TRY(bytes_for(type, columns));
  const size_t step = kRowAlignment >> std::min(std::countr_zero(type.size()), std::countr_zero(kRowAlignment));
  const size_t pitch = (columns + step - 1) / step * step;
  size_t count = 0;
  TILLER_ENSURE(rows <= INT64_MAX && !__builtin_mul_overflow(rows, pitch, &count), Code::kArgumentOutOfRange,
                "{} rows of {} elements are more than an address can reach", rows, columns);
  TILLER_TRY_ASSIGN(const AnyBuffer buffer, allocate_buffer(device, type, count, Memory::kDevice));
  return buffer.view({static_cast<int64_t>(rows), static_cast<int64_t>(columns)}, {static_cast<int64_t>(pitch), 1}, 0);
}

}  // namespace

Result<size_t> bytes_for(ElementType type, size_t count) {
  TILLER_ENSURE(type.code <= TypeCode::kBool && type.bits % 8 == 0 && type.size() > 0, Code::kInvalidArgument,
                "a buffer cannot hold elements with type code {}, {} bits and {} lanes", type.code, type.bits,
                type.lanes);
  size_t bytes = 0;
  TILLER_ENSURE(!__builtin_mul_overflow(count, type.size(), &bytes) && bytes <= INT64_MAX, Code::kArgumentOutOfRange,
                "{} elements of {} are more than an address can reach", count, type);
  return bytes;
}

size_t alignment_of(ElementType type) {
  if (type.code == TypeCode::kOpaque) return 1;
  const size_t natural = std::has_single_bit(type.size()) ? type.size() : std::bit_floor(size_t{type.bits} / 8);
  return std::clamp<size_t>(natural, 1, 16);
}

Error allocation_failed(const Error& error, const DeviceState& device, size_t bytes, Memory memory) {
  if (on_host(memory)) {
    Error pinned = error.with(during("allocating {} of pinned host memory", Bytes{bytes}));
    return error.is(Code::kOutOfMemory) ? pinned.with(hint("pinned memory must fit in RAM; ask for less")) : pinned;
  }
  Error placed = error.with(during("allocating {} on device {}", Bytes{bytes}, device.ordinal));
  size_t free = 0;
  size_t total = 0;
  if (!error.is(Code::kOutOfMemory) || !device.driver.cuMemGetInfo(&free, &total)) return placed;
  return placed.with(note("{} of its {} was free", Bytes{free}, Bytes{total}));
}

Result<AnyBuffer> allocate_buffer(DeviceState& device, ElementType type, size_t count, Memory memory) {
  TILLER_ENSURE(memory >= Memory::kDevice && memory <= Memory::kManaged, Code::kArgumentOutOfRange,
                "{} is not a kind of memory", memory);
  TILLER_ENSURE(memory != Memory::kMapped || device.properties.mapped_memory, Code::kNotSupported,
                "{} cannot map host memory", device.properties.name);
  TILLER_ENSURE(memory != Memory::kManaged || device.properties.managed_memory, Code::kNotSupported,
                "{} has no managed memory", device.properties.name);
  TILLER_TRY_ASSIGN(const size_t bytes, bytes_for(type, count));
  retire_waiting();
  TILLER_TRY_ASSIGN(auto allocation, make_on<Allocation>(device, memory));
  void* address = nullptr;
  if (bytes > 0) {  // The driver refuses 0.
    const Result<void> obtained = obtain(device.driver, memory, bytes, address);
    if (!obtained) return fail(allocation_failed(obtained.error(), device, bytes, memory));
  }
  allocation->owned = address;
  return make_buffer(std::move(allocation), address, count, type);
}

Result<void> Allocation::dispose(Site site) {
  if (owned == nullptr && release.function == nullptr && !keeper) return {};
  Result<void> peers = used_by_peer ? DeviceState::settle_all(site) : Result<void>();
  // A global goes with its module, which waits for its own device.
  if (means_not_now(peers) || (owned == nullptr && release.function == nullptr)) return peers;

  const auto free = [&]() -> Result<void> {
    const Driver& driver = device->driver;
    if (owned == nullptr) return {};
    if (!pooled) return on_host(memory) ? driver.cuMemFreeHost(owned) : driver.cuMemFree(device_address(owned));
    TILLER_TRY(usable_now(driver, pool_stream));
    return driver.cuMemFreeAsync(device_address(owned), pool_stream);
  };
  const Result<void> freed =
      pooled && !used_elsewhere ? device->run_relaxed(site, free) : device->after_backlog(site, free);
  return first_failure(freed, peers).map_error(during("freeing a buffer"));
}

Allocation::~Allocation() {
  // The owner would call CUDA, which a forked child must not.
  if (release.function != nullptr && !in_forked_child) release.function(release.user_data);
}

}  // namespace detail

using namespace detail;

Result<AnyBuffer> Device::allocate(ElementType type, size_t count, Memory memory, Site site) const {
  return with_state<DeviceState>(*this, site, [&](DeviceState& self) {
    return self.run_relaxed(site, [&] { return allocate_buffer(self, type, count, memory); });
  });
}

Result<View> Device::allocate_pitched(ElementType type, size_t rows, size_t columns, Site site) const {
  return with_state<DeviceState>(*this, site, [&](DeviceState& self) {
    return self.run_relaxed(site, [&] { return allocate_rows(self, type, rows, columns); });
  });
}

Result<AnyBuffer> Stream::allocate(ElementType type, size_t count, Site site) const {
  return on_device_relaxed<StreamState>(*this, site, [&](StreamState& self) -> Result<AnyBuffer> {
    DeviceState& device = *self.device;
    TILLER_ENSURE(device.properties.memory_pools, Code::kNotSupported, "{} has no memory pools; use Device::allocate",
                  device.properties.name);
    TILLER_TRY(self.runs_at_once("allocate from the pool"));
    TILLER_TRY_ASSIGN(const size_t bytes, bytes_for(type, count));
    retire_waiting();
    TILLER_TRY_ASSIGN(auto allocation, make_on<Allocation>(device, Memory::kDevice));
    CUdeviceptr address = 0;
    if (bytes > 0) {
      const Result<void> obtained = device.driver.cuMemAllocAsync(&address, bytes, self.native);
      if (!obtained) return fail(allocation_failed(obtained.error(), device, bytes, Memory::kDevice));
    }
    allocation->owned = reinterpret_cast<void*>(address);
    allocation->pooled = true;
    allocation->pool_stream = self.native;
    allocation->keeper = Ref<Object>::share(self.owner.get());
    // That handle means another stream on the thread that frees.
    allocation->used_elsewhere = self.native == CU_STREAM_PER_THREAD;
    return make_buffer(std::move(allocation), reinterpret_cast<void*>(address), count, type);
  });
}

}  // namespace tiller
