// The library's hash table: finds an item's position in a Vector by the 128-bit hash of its key.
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
    return slot.used ? std::optional(slot.position) : std::nullopt;
  }

  // Spares a table whose size is known the cost of growing.
  [[nodiscard]] Result<void> reserve(size_t count) {
    return 2 * count > slots_.size() ? resize(2 * count) : Result<void>();
  }

  // Gives false, and keeps the earlier position, if the key is already there.
  [[nodiscard]] Result<bool> add(Hash key, size_t position = 0) {
    if (2 * count_ >= slots_.size()) TILLER_TRY(resize(std::max<size_t>(16, 2 * slots_.size())));
    Slot& slot = slots_[slot_for(key)];
    if (slot.used) return false;
    slot = {key, position, true};
    ++count_;
    return true;
  }

 private:
  struct Slot {
    Hash key;
    size_t position = 0;
    bool used = false;
  };

  size_t slot_for(Hash key) const {
    size_t i = key.low % slots_.size();
    while (slots_[i].used && slots_[i].key != key) i = (i + 1) % slots_.size();
    return i;
  }

  Result<void> resize(size_t slots) {
    Vector<Slot> other;
    TILLER_TRY(other.resize(slots));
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
