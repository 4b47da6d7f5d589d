// Numbers the keys that it is shown, for code that may neither lock nor allocate. It is searched from the start, so it
// suits a few dozen keys. None is ever removed.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tiller::detail {

template <size_t kCapacity>
class KeyList {
 public:
  // The number of a key that is not 0; or kCapacity, if it is new and there is no room.
  size_t number_of(uint64_t key) {
    for (size_t number = 0; number < kCapacity; ++number) {
      uint64_t held = keys_[number].load(std::memory_order_relaxed);
      if (held == 0 && keys_[number].compare_exchange_strong(held, key)) return number;
      if (held == key) return number;
    }
    return kCapacity;
  }

  // 0 for a number that no key has.
  uint64_t key_of(size_t number) const { return number < kCapacity ? keys_[number].load() : 0; }

 private:
  std::atomic<uint64_t> keys_[kCapacity] = {};
};

}  // namespace tiller::detail
