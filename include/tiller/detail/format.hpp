// Not part of the API: how the values of a "{}" message travel to the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

namespace tiller::detail {

template <class T, class = void>
inline constexpr bool kFormatsItself = false;
template <class T>
inline constexpr bool kFormatsItself<T, std::void_t<decltype(std::declval<const T&>().format(nullptr, size_t{}))>> =
    true;

// One value. Numbers are copied; text and objects are borrowed.
struct FormatArg {
  enum class Kind : uint8_t { kSigned, kUnsigned, kFloat, kDouble, kBool, kChar, kAddress, kText, kObject };

  template <class T>
  static FormatArg of(const T& value) {
    FormatArg arg;
    if constexpr (std::is_enum_v<T>) {
      return of(+static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (std::is_integral_v<T>) {
      arg.kind = std::is_same_v<T, bool>   ? Kind::kBool
                 : std::is_same_v<T, char> ? Kind::kChar
                 : std::is_signed_v<T>     ? Kind::kSigned
                                           : Kind::kUnsigned;
      arg.integer = static_cast<uint64_t>(+value);
    } else if constexpr (std::is_floating_point_v<T>) {
      arg.kind = std::is_same_v<T, float> ? Kind::kFloat : Kind::kDouble;
      arg.real = static_cast<double>(value);
    } else if constexpr (std::is_convertible_v<const T&, const char*>) {
      const char* text = value;
      return of(std::string_view(text != nullptr ? text : "(null)"));
    } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
      const std::string_view text = value;
      arg.kind = Kind::kText;
      arg.data = text.data();
      arg.integer = text.size();
    } else if constexpr (std::is_pointer_v<T>) {
      arg.kind = Kind::kAddress;
      arg.integer = reinterpret_cast<uintptr_t>(value);
    } else {
      static_assert(kFormatsItself<T>,
                    "a {} takes a number, an enum, text, a pointer, or an object with format(char*, size_t)");
      arg.kind = Kind::kObject;
      arg.data = &value;
      arg.print = [](const void* object, char* buffer, size_t capacity) -> size_t {
        return static_cast<const T*>(object)->format(buffer, capacity);
      };
    }
    return arg;
  }

  Kind kind = Kind::kText;
  const void* data = nullptr;
  union {
    uint64_t integer = 0;
    double real;
    size_t (*print)(const void* object, char* buffer, size_t capacity);
  };
};

// A "{}" with no value left stays as it is, so text given with no values is never interpreted.
struct Message {
  std::string_view format;
  const FormatArg* args = nullptr;
  size_t count = 0;
};

// A message with the storage for its values.
template <size_t N>
struct StoredMessage {
  operator Message() const { return {format, args, N}; }

  std::string_view format;
  FormatArg args[N > 0 ? N : 1];
};

template <class... Args>
StoredMessage<sizeof...(Args)> message(std::string_view format, const Args&... args) {
  return {format, {FormatArg::of(args)...}};
}

}  // namespace tiller::detail
