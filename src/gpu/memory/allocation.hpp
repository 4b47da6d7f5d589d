// The memory behind a Buffer and all its slices.
#pragma once

#include <atomic>
#include <cstddef>

#include "core/argument.hpp"
#include "gpu/device/device_state.hpp"

namespace tiller::detail {

struct Allocation : DeviceResource {
  static constexpr const char* kPublicName = "Buffer";

  Allocation(DeviceState& owner, Memory kind) : DeviceResource(owner), memory(kind) {}
  ~Allocation();

  Result<void> dispose(Site site);

  void set_release(Release owners) {
    release = owners;
    needs_idle_device = release.function != nullptr;
  }

  // Notes work that the backlog of its device, or the order of its pool's stream, does not cover.
  void used_on(const DeviceState& user, CUstream stream) {
    if (__builtin_expect(pooled && stream != pool_stream, 0)) used_elsewhere.store(true, std::memory_order_relaxed);
    if (__builtin_expect(&user != device.get(), 0)) used_by_peer.store(true, std::memory_order_relaxed);
  }

  const Memory memory;
  void* owned = nullptr;  // Null where nothing is to be freed.

  bool pooled = false;
  CUstream pool_stream = nullptr;
  Release release;
  Ref<Object> keeper;  // What owns that stream, or the module that holds this global.

  std::atomic<bool> used_elsewhere = false;
  std::atomic<bool> used_by_peer = false;
};

// The allocation must be complete.
AnyBuffer make_buffer(Ref<Allocation> allocation, const void* address, size_t count, ElementType type);

// Fails with kInvalidArgument for a type that has no size, and kArgumentOutOfRange if the product overflows.
[[nodiscard]] Result<size_t> bytes_for(ElementType type, size_t count);

// What CUDA requires of the type's address, as far as the type says.
size_t alignment_of(ElementType type);

// Adds how much was asked for, and after kOutOfMemory how much was free. The context must be current.
[[gnu::cold]] Error allocation_failed(const Error& error, const DeviceState& device, size_t bytes, Memory memory);

// The context must be current.
[[nodiscard]] Result<AnyBuffer> allocate_buffer(DeviceState& device, ElementType type, size_t count, Memory memory);

inline CUdeviceptr device_address(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

}  // namespace tiller::detail
