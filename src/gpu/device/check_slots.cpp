#include "gpu/device/check_slots.hpp"

#include <cstring>
#include <new>

namespace tiller::detail {

// Slots that share one allocation on the device, and one on the host.
struct CheckSlots::Slab : Link {
  static constexpr size_t kSlots = 32;

  Result<void> fill(const Driver& driver, CUstream stream) {
    CheckClaim first_claims[kSlots] = {};
    CUdeviceptr records_on_device = 0;
    TILLER_TRY(driver.cuMemAlloc(&claims, sizeof first_claims));
    TILLER_TRY(driver.cuMemHostAlloc(&records, kSlots * sizeof(CheckRecord), CU_MEMHOSTALLOC_DEVICEMAP));
    TILLER_TRY(driver.cuMemHostGetDevicePointer(&records_on_device, records, 0));
    std::memset(records, 0, kSlots * sizeof(CheckRecord));
    for (size_t i = 0; i < kSlots; ++i) {
      first_claims[i].record = reinterpret_cast<CheckRecord*>(records_on_device) + i;
      slots[i].claim = reinterpret_cast<CheckClaim*>(claims) + i;
      slots[i].record = static_cast<CheckRecord*>(records) + i;
    }
    TILLER_TRY(driver.cuMemcpyAsync(claims, reinterpret_cast<CUdeviceptr>(first_claims), sizeof first_claims, stream));
    return driver.cuStreamSynchronize(stream);
  }

  Result<void> free_memory(const Driver& driver) const {
    const Result<void> freed = claims != 0 ? driver.cuMemFree(claims) : Result<void>();
    return first_failure(freed, records != nullptr ? driver.cuMemFreeHost(records) : Result<void>());
  }

  CheckSlot slots[kSlots];
  CUdeviceptr claims = 0;
  void* records = nullptr;
};

CheckSlots::~CheckSlots() {
  while (Slab* slab = slabs_.pop_front()) deallocate(slab, sizeof(Slab));
}

Result<CheckSlot*> CheckSlots::take(const Driver& driver, CUstream idle_stream) {
  {
    const Lock lock(mutex_);
    if (CheckSlot* slot = unused_.pop_front()) return slot;
  }
  void* block = allocate(sizeof(Slab));
  if (block == nullptr) return fail(out_of_host_memory());
  auto* slab = new (block) Slab;
  if (Result<void> filled = slab->fill(driver, idle_stream); !filled) {
    ignore(slab->free_memory(driver));
    deallocate(slab, sizeof(Slab));
    return fail(filled.error().with(during("setting aside memory for kernel checks")));
  }
  const Lock lock(mutex_);
  slabs_.push_back(*slab);
  for (CheckSlot& slot : slab->slots) unused_.push_back(slot);
  return unused_.pop_front();
}

void CheckSlots::put_back(CheckSlot& slot) {
  const Lock lock(mutex_);
  unused_.push_back(slot);
}

Result<void> CheckSlots::free_memory(const Driver& driver) {
  Result<void> result;
  for (const Slab* slab = slabs_.first(); slab != nullptr; slab = slabs_.after(*slab)) {
    result = first_failure(result, slab->free_memory(driver));
  }
  return result;
}

}  // namespace tiller::detail
