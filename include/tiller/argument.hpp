// One argument of a launch, with its type. The variadic Stream::launch makes these for you; make them yourself for a
// list that is known only at run time.
//
// An Argument copies a value of up to 16 bytes. It borrows anything else (a buffer, a view, a larger struct), as a
// string_view does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "tiller/element_type.hpp"
#include "tiller/view.hpp"

namespace tiller {

namespace detail {
class Binder;
}  // namespace detail

class Argument {
 public:
  Argument(const AnyBuffer& buffer) : kind_(Kind::kBuffer), borrowed_(&buffer) {}
  Argument(const View& view) : kind_(Kind::kView), borrowed_(&view) {}

  // For a pointer parameter that the kernel can do without.
  Argument(std::nullptr_t) : kind_(Kind::kNull) {}

  // A number, an enum, a vector such as float3, or a struct.
  template <class T>
  requires(!std::is_base_of_v<AnyBuffer, T>) Argument(const T& value)
      : Argument(kElementType<T>, &value, sizeof(T), alignof(T)) {
    static_assert(!std::is_pointer_v<T> && !std::is_array_v<T>,
                  "a raw pointer cannot be checked: pass a Buffer, or make one with Device::wrap");
    static_assert(std::is_trivially_copyable_v<T> || kElementType<T>.code != TypeCode::kOpaque,
                  "a kernel is given an argument's bytes, so its type must be trivially copyable");
    static_assert(
        !requires { value.data() + value.size(); } || std::is_aggregate_v<T>,
        "this views host memory, which a kernel cannot read: upload it first");
  }

  // A number or a vector of `type`, read from `value`.
  static Argument scalar(ElementType type, const void* value) { return {type, value, type.size(), 0}; }

  // A struct. An alignment of 0 is not checked.
  static Argument bytes(const void* value, size_t size, size_t alignment) { return {{}, value, size, alignment}; }

 private:
  friend class detail::Binder;

  enum class Kind : uint8_t { kValue, kBuffer, kView, kNull };

  Argument(ElementType type, const void* value, size_t size, size_t alignment)
      : kind_(Kind::kValue), type_(type), size_(size), alignment_(alignment) {
    if (size > sizeof held_) {
      borrowed_ = value;
    } else if (size > 0) {
      __builtin_memcpy(held_, value, size);
    }
  }

  Kind kind_;
  ElementType type_;
  size_t size_ = 0;
  size_t alignment_ = 0;
  union {
    const void* borrowed_;
    uint64_t held_[2] = {};
  };
};

// An argument of a graph.
struct NamedArgument {
  std::string_view name;
  Argument value;
};

}  // namespace tiller
