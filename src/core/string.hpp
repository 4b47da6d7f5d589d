// Owned, NUL-terminated bytes whose growth can fail. Moving a String does not move its bytes, so views of it stay
// valid.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/vector.hpp"
#include "tiller/detail/format.hpp"

namespace tiller::detail {

class String {
 public:
  // Formats as make_error does; text given alone is copied as it is.
  template <class... Args>
  [[nodiscard]] static Result<String> from(std::string_view format, const Args&... args) {
    String string;
    TILLER_TRY(string.append(format, args...));
    return string;
  }

  // No argument may view this String.
  template <class... Args>
  [[nodiscard]] Result<void> append(std::string_view format, const Args&... args) {
    return append_message(message(format, args...));
  }

  // New bytes are zero.
  [[nodiscard]] Result<void> resize(size_t length);
  void truncate(size_t length);

  char* data() { return bytes_.data(); }
  const char* c_str() const { return bytes_.empty() ? "" : bytes_.data(); }
  size_t size() const { return bytes_.empty() ? 0 : bytes_.size() - 1; }
  bool empty() const { return size() == 0; }
  std::string_view view() const { return {c_str(), size()}; }
  operator std::string_view() const { return view(); }

 private:
  Result<void> append_message(const Message& text);

  Vector<char> bytes_;
};

// A copy of `path` for a system call. Fails with kInvalidArgument if it holds a NUL, at which the call would cut it.
[[nodiscard]] Result<String> c_path(std::string_view path);

}  // namespace tiller::detail
