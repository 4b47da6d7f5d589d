// The pool behind Stream::allocate. The driver's default pool gives its memory back at every wait, which makes the next
// allocation slow, and its settings are other libraries' too. So Tiller makes one that keeps what is freed.
#pragma once

#include <atomic>

#include "runtime/driver.hpp"

namespace tiller::detail {

// Each function needs the context to be current, and relaxed.
class Pool {
 public:
  Pool(const Driver& driver, int ordinal) : driver_(driver), ordinal_(ordinal) {}

  // Makes the pool at the first call.
  [[nodiscard]] Result<CUmemoryPool> native();

  // Lets kernels on another device use the pool's memory, which access between contexts does not cover.
  [[nodiscard]] Result<void> share_with(int ordinal);

  // What the pool holds and no buffer uses.
  [[nodiscard]] Result<size_t> spare_bytes() const;

  // Gives that back to the device, except for what pending work has yet to free.
  [[nodiscard]] Result<void> trim() const;

  [[nodiscard]] Result<void> destroy() const;

  std::atomic<bool> may_have_spare = false;  // Something was freed since the last trim of an idle device.

 private:
  const Driver& driver_;
  const int ordinal_;
  Mutex creating_;
  std::atomic<CUmemoryPool> native_ = nullptr;
};

}  // namespace tiller::detail
