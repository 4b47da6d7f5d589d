// The string_view operations that the standard library has only in throwing forms, or not at all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace tiller::detail {

// Bytes [begin, end), with both clamped to the text. substr() would import a throw.
constexpr std::string_view slice(std::string_view text, size_t begin, size_t end = std::string_view::npos) {
  end = std::min(end, text.size());
  begin = std::min(begin, end);
  return {text.data() + begin, end - begin};
}

// Removes the text up to the next `separator`, and the separator, from `rest`, and returns that text.
constexpr std::string_view take_until(std::string_view& rest, char separator) {
  const std::string_view taken = slice(rest, 0, rest.find(separator));
  rest = slice(rest, taken.size() + 1);
  return taken;
}

constexpr std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  return slice(text, text.find_first_not_of(kSpace), text.find_last_not_of(kSpace) + 1);
}

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr bool is_identifier_byte(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$';
}

// The folder part of a path, without its last slash: "." if there is none.
constexpr std::string_view folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : slice(path, 0, std::max<size_t>(slash, 1));
}

}  // namespace tiller::detail
