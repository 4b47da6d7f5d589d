// Finds things by name in constant time, so that work on a module stays linear in the number of its kernels.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/vector.hpp"
#include "module/bytes.hpp"
#include "module/hash.hpp"

namespace tiller::detail {

// Names reach the driver, and C, as terminated text.
inline bool is_name(std::string_view name) { return !name.empty() && name.find('\0') == std::string_view::npos; }

class NameIndex {
 public:
  static constexpr size_t kAbsent = UINT32_MAX;

  // With room for `count` names.
  [[nodiscard]] static Result<NameIndex> create(size_t count) {
    NameIndex index;
    if (count > 0) TILLER_TRY(index.slots_.resize(std::bit_ceil(count + count / 2 + 1)));
    return index;
  }

  // Borrows `name`. Returns the position that it was first added with.
  size_t add(std::string_view name, size_t position) {
    Slot& slot = slots_[slot_of(name)];
    if (slot.position == kAbsent) slot = {name, position};
    return slot.position;
  }

  size_t find(std::string_view name) const { return slots_.empty() ? kAbsent : slots_[slot_of(name)].position; }

 private:
  struct Slot {
    std::string_view name;
    size_t position = kAbsent;
  };

  size_t slot_of(std::string_view name) const {
    const size_t mask = slots_.size() - 1;
    size_t at = hash_of(as_bytes(name)).low & mask;
    while (slots_[at].position != kAbsent && slots_[at].name != name) at = (at + 1) & mask;
    return at;
  }

  Vector<Slot> slots_;
};

}  // namespace tiller::detail
