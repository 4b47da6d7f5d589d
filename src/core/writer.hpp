// Builds text without allocating: into a caller's buffer with snprintf's rules, or through a callback.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tiller/detail/format.hpp"

namespace tiller::detail {

class Writer {
 public:
  using Sink = void (*)(std::string_view piece, void* user_data);

  // Keeps `buffer` terminated. What does not fit is counted and dropped.
  Writer(char* buffer, size_t capacity);
  Writer(Sink sink, void* user_data) : sink_(sink), user_data_(user_data) {}
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  void write(std::string_view text);
  void write(const char* text);
  void write(Message message);
  void write_object(const FormatWord* words);  // The two words of a FormatKind::kObject.

  template <class... Values>
  [[gnu::always_inline]] void print(const Values&... values) {
    write(message(values...));
  }

  // Of all that was written, whether it fitted or not.
  size_t length() const { return length_; }

 private:
  char* buffer_ = nullptr;
  size_t capacity_ = 0;
  size_t length_ = 0;
  Sink sink_ = nullptr;
  void* user_data_ = nullptr;
};

// The body of a format(char*, size_t) that is one message.
size_t format_message(char* buffer, size_t capacity, Message message);
template <class... Values>
[[gnu::always_inline]] inline size_t format_to(char* buffer, size_t capacity, const Values&... values) {
  return format_message(buffer, capacity, message(values...));
}

// A Writer with its buffer on the stack, for parts of messages.
template <size_t N>
class ShortText : public Writer {
 public:
  ShortText() : Writer(text_, N) {}

  const char* c_str() const { return text_; }
  bool truncated() const { return length() >= N; }
  operator std::string_view() const { return {text_, truncated() ? N - 1 : length()}; }

 private:
  char text_[N];
};

// A Sink. Hold stderr's lock around a report, so that threads do not interleave.
void write_to_stderr(std::string_view piece, void* unused);

// Prints as "12 bytes", "1.5 KiB" or "96 GiB".
struct Bytes {
  size_t format(char* buffer, size_t capacity) const;

  uint64_t count;
};

// Prints 12040 as "12.4".
struct CudaVersion {
  size_t format(char* buffer, size_t capacity) const;

  int number;
};

// Prints as "1 argument" or "2 arguments".
struct Count {
  size_t format(char* buffer, size_t capacity) const;

  uint64_t number;
  const char* noun;
};

}  // namespace tiller::detail
