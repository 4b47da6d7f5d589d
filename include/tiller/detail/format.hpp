// Not part of the API: how a "{}" message and its values travel to the library.
//
// Making one is on every failure path, so it is kept to a store or two for each value. The types go in a static list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

namespace tiller::detail {

// kText takes two words: its address and its length. So does kObject: its address, and a function that prints it.
enum class FormatKind : uint8_t {
  kEnd,
  kSigned,
  kUnsigned,
  kFloat,
  kDouble,
  kBool,
  kChar,
  kAddress,
  kTerminatedText,
  kText,
  kObject,
};

union FormatWord {
  uint64_t integer;
  double real;
  const void* address;
  size_t (*print)(const void* object, char* buffer, size_t capacity);
};

// The first value is the format. Given alone, it is never interpreted.
struct Message {
  const FormatKind* kinds;  // Ends in kEnd.
  const FormatWord* words;
};

template <class T, class = void>
inline constexpr bool kFormatsItself = false;
template <class T>
inline constexpr bool kFormatsItself<T, std::void_t<decltype(std::declval<const T&>().format(nullptr, size_t{}))>> =
    true;

template <class T>
constexpr FormatKind format_kind() {
  if constexpr (std::is_enum_v<T>) {
    return format_kind<decltype(+std::underlying_type_t<T>())>();
  } else if constexpr (std::is_integral_v<T>) {
    if (std::is_same_v<T, bool>) return FormatKind::kBool;
    if (std::is_same_v<T, char>) return FormatKind::kChar;
    return std::is_signed_v<T> ? FormatKind::kSigned : FormatKind::kUnsigned;
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::is_same_v<T, float> ? FormatKind::kFloat : FormatKind::kDouble;
  } else if constexpr (std::is_convertible_v<const T&, const char*>) {
    return FormatKind::kTerminatedText;
  } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    return FormatKind::kText;
  } else if constexpr (std::is_pointer_v<T>) {
    return FormatKind::kAddress;
  } else {
    static_assert(kFormatsItself<T>,
                  "a {} takes a number, an enum, text, a pointer, or an object with format(char*, size_t)");
    return FormatKind::kObject;
  }
}

template <class T>
size_t print_object(const void* object, char* buffer, size_t capacity) {
  return static_cast<const T*>(object)->format(buffer, capacity);
}

// Numbers are copied; text and objects are borrowed.
template <class T>
[[gnu::always_inline]] inline FormatWord* store_value(FormatWord* word, const T& value) {
  constexpr FormatKind kKind = format_kind<T>();
  if constexpr (kKind == FormatKind::kObject) {
    (word++)->address = &value;
    word->print = print_object<T>;
  } else if constexpr (kKind == FormatKind::kText) {
    const std::string_view text = value;
    (word++)->address = text.data();
    word->integer = text.size();
  } else if constexpr (kKind == FormatKind::kTerminatedText) {
    word->address = static_cast<const char*>(value);
  } else if constexpr (kKind == FormatKind::kAddress) {
    word->integer = reinterpret_cast<uintptr_t>(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    word->real = static_cast<double>(value);
  } else {
    word->integer = static_cast<uint64_t>(value);  // NOLINT(bugprone-signed-char-misuse): the kind says it is signed.
  }
  return word + 1;
}

// A message with the storage for its values.
template <FormatKind... kKinds>
struct StoredMessage {
  static constexpr FormatKind kList[] = {kKinds..., FormatKind::kEnd};

  [[gnu::always_inline]] operator Message() const { return {kList, words}; }

  FormatWord words[((kKinds >= FormatKind::kText ? 2 : 1) + ...)];
};

template <class... Values>
using MessageOf = StoredMessage<format_kind<Values>()...>;

template <class Text, class... Args>
[[gnu::always_inline]] inline MessageOf<Text, Args...> message(const Text& format, const Args&... args) {
  static_assert(std::is_convertible_v<const Text&, std::string_view>, "a message begins with its text");
  MessageOf<Text, Args...> stored;
  [[maybe_unused]] FormatWord* word = store_value(stored.words, format);
  ((word = store_value(word, args)), ...);
  return stored;
}

}  // namespace tiller::detail
