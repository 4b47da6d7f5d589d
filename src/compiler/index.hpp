// Finds an item's place in a Vector by its 128-bit hash, in constant time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include "core/vector.hpp"
#include "module/hash.hpp"

namespace tiller::detail {

inline Hash hash_of(std::string_view text) { return hash_of(std::as_bytes(std::span(text))); }

class Index {
 public:
  std::optional<size_t> find(Hash key) const {
    if (slots_.empty()) return std::nullopt;
    const Slot& slot = slots_[slot_for(key)];
    return slot.used ? std::optional(slot.place) : std::nullopt;
  }

  // Gives false, and keeps the earlier place, if the key is already there.
  [[nodiscard]] Result<bool> add(Hash key, size_t place = 0) {
    if (2 * count_ >= slots_.size()) TILLER_TRY(grow());
    Slot& slot = slots_[slot_for(key)];
    if (slot.used) return false;
    slot = {key, place, true};
    ++count_;
    return true;
  }

 private:
  struct Slot {
    Hash key;
    size_t place = 0;
    bool used = false;
  };

  size_t slot_for(Hash key) const {
    size_t i = key.low % slots_.size();
    while (slots_[i].used && slots_[i].key != key) i = (i + 1) % slots_.size();
    return i;
  }

  Result<void> grow() {
    Vector<Slot> other;
    TILLER_TRY(other.resize(std::max<size_t>(16, 2 * slots_.size())));
    std::swap(other, slots_);
    for (const Slot& slot : other) {
      if (slot.used) slots_[slot_for(slot.key)] = slot;
    }
    return {};
  }

  Vector<Slot> slots_;
  size_t count_ = 0;
};

}  // namespace tiller::detail
