// The places where kernels record failed checks. A context keeps them for reuse, since their memory is slow to allocate
// and to free.
#pragma once

#include <atomic>

#include "core/linked_list.hpp"
#include "runtime/driver.hpp"
#include "tiller/device.cuh"

namespace tiller::detail {

struct CheckSlot : Link {
  CheckClaim* claim = nullptr;  // A device address.
  CheckRecord* record = nullptr;
  std::atomic<bool> still_claimed = false;  // A failure was collected, and no other can be recorded yet.
};

class CheckSlots {
 public:
  ~CheckSlots();

  // The context must be current. `idle_stream` is one that nothing can hold up.
  [[nodiscard]] Result<CheckSlot*> take(const Driver& driver, CUstream idle_stream);
  void put_back(CheckSlot& slot);

  [[nodiscard]] Result<void> free_memory(const Driver& driver);

 private:
  struct Slab;

  Mutex mutex_;
  LinkedList<Slab> slabs_;
  LinkedList<CheckSlot> unused_;
};

}  // namespace tiller::detail
