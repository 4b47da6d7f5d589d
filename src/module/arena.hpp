// Owns the many short arrays that a module's views point into. They never move, and are freed together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

#include "core/vector.hpp"

namespace tiller::detail {

class Arena {
 public:
  // The items are value-initialised.
  template <class T>
  [[nodiscard]] Result<std::span<T>> array(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= sizeof(Word));
    if (count == 0) return std::span<T>();
    TILLER_TRY_ASSIGN(void* room, take((count * sizeof(T) + sizeof(Word) - 1) / sizeof(Word)));
    std::uninitialized_value_construct_n(static_cast<T*>(room), count);
    return std::span(static_cast<T*>(room), count);
  }

  template <class T>
  [[nodiscard]] Result<std::span<T>> copy(std::span<const T> items) {
    TILLER_TRY_ASSIGN(const std::span<T> copied, array<T>(items.size()));
    std::copy(items.begin(), items.end(), copied.begin());
    return copied;
  }

  [[nodiscard]] Result<std::string_view> copy(std::string_view text) {
    TILLER_TRY_ASSIGN(const std::span<char> copied, copy(std::span(text)));
    return std::string_view(copied.data(), copied.size());
  }

 private:
  using Word = uint64_t;
  static constexpr size_t kBlockWords = 512;

  Result<void*> take(size_t words) {
    if (words > unused_.size()) {
      Vector<Word> block;
      TILLER_TRY(block.resize(std::max(words, kBlockWords)));
      TILLER_TRY(blocks_.push(std::move(block)));
      unused_ = {blocks_.back().data(), blocks_.back().size()};
    }
    return std::exchange(unused_, unused_.subspan(words)).data();
  }

  Vector<Vector<Word>> blocks_;
  std::span<Word> unused_;
};

}  // namespace tiller::detail
