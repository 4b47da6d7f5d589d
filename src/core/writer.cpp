#include "core/writer.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "core/field.hpp"
#include "core/text.hpp"

namespace tiller::detail {
namespace {

// The values that follow a message's text, and which of them have been written.
class FieldValues {
 public:
  explicit FieldValues(Message message) : message_(message) {}

  // Its kind is kEnd if there is none.
  FieldValue take(size_t index) {
    const FormatKind* kind = message_.kinds;
    const FormatWord* words = message_.words;
    for (size_t i = 0; i <= index && *kind != FormatKind::kEnd; ++i) words += *kind++ >= FormatKind::kText ? 2 : 1;
    if (index < 64) taken_ |= uint64_t{1} << index;
    return {*kind, words};
  }

  void write_unused(Writer& out) {
    bool any = false;
    for (size_t i = 0; i < 64 && message_.kinds[i + 1] != FormatKind::kEnd; ++i) {
      if ((taken_ >> i & 1) != 0) continue;
      out.write(std::exchange(any, true) ? ", " : " [unused: ");
      write_field(out, take(i), "");
    }
    if (any) out.write("]");
  }

 private:
  Message message_;
  uint64_t taken_ = 0;
};

// "{", a number or none, perhaps a colon and a spec, and "}".
struct Field {
  // With a size of 0 if `text` does not begin with one.
  explicit Field(std::string_view text) {
    const size_t end = text.find('}');
    if (text[0] != '{' || end == std::string_view::npos) return;
    spec = slice(text, 1, end);
    const std::string_view number = take_until(spec, ':');
    if (number.size() > 2 || number.find_first_not_of("0123456789") != std::string_view::npos) return;
    for (const char digit : number) index = 10 * index + static_cast<size_t>(digit - '0');
    numbered = !number.empty();
    size = end + 1;
  }

  size_t size = 0;
  bool numbered = false;
  size_t index = 0;
  std::string_view spec;
};

}  // namespace

Writer::Writer(char* buffer, size_t capacity) : buffer_(buffer), capacity_(buffer != nullptr ? capacity : 0) {
  if (capacity_ > 0) buffer_[0] = '\0';
}

void Writer::write(std::string_view text) {
  if (text.empty()) return;
  if (sink_ != nullptr) {
    sink_(text, user_data_);
  } else if (length_ < capacity_) {
    const size_t fits = std::min(text.size(), capacity_ - 1 - length_);
    std::memcpy(buffer_ + length_, text.data(), fits);
    buffer_[length_ + fits] = '\0';
  }
  length_ += text.size();
}

void Writer::write(const char* text) { write(std::string_view(text)); }

void Writer::write(Message message) {
  std::string_view rest = text_of({message.kinds[0], message.words});
  if (message.kinds[1] == FormatKind::kEnd) return write(rest);
  FieldValues values(message);
  size_t next = 0;
  for (size_t brace = 0; (brace = rest.find_first_of("{}")) != std::string_view::npos;) {
    write(slice(rest, 0, brace));
    rest.remove_prefix(brace);
    const bool doubled = rest.size() > 1 && rest[1] == rest[0];
    const Field field(rest);
    if (doubled || field.size == 0) {
      write(slice(rest, 0, 1));
      rest.remove_prefix(doubled ? 2 : 1);
      continue;
    }
    const FieldValue value = values.take(field.numbered ? field.index : next++);
    value.kind != FormatKind::kEnd ? write_field(*this, value, field.spec) : write(slice(rest, 0, field.size));
    rest.remove_prefix(field.size);
  }
  write(rest);
  values.write_unused(*this);
}

void Writer::write_object(const FormatWord* words) {
  const auto print = [&](char* buffer, size_t capacity) { return words[1].print(words[0].address, buffer, capacity); };
  if (sink_ != nullptr) {
    char text[512];
    return write(std::string_view(text, std::min(print(text, sizeof text), sizeof text - 1)));
  }
  const bool room = length_ < capacity_;
  length_ += print(room ? buffer_ + length_ : nullptr, room ? capacity_ - length_ : 0);
}

size_t format_message(char* buffer, size_t capacity, Message message) {
  Writer out(buffer, capacity);
  out.write(message);
  return out.length();
}

void write_to_stderr(std::string_view piece, void* /*unused*/) { std::fwrite(piece.data(), 1, piece.size(), stderr); }

size_t Bytes::format(char* buffer, size_t capacity) const {
  if (count < 1024) return Count{count, "byte"}.format(buffer, capacity);
  const int power = (63 - __builtin_clzll(count)) / 10;
  const uint64_t hundredths = ((count >> (10 * (power - 1))) * 100 + 512) / 1024;
  Writer out(buffer, capacity);
  out.print("{}", hundredths / 100);
  if (hundredths % 100 != 0) out.print(".{}", hundredths / 10 % 10);
  if (hundredths % 10 != 0) out.print("{}", hundredths % 10);
  out.print(" {}iB", "KMGTPE"[power - 1]);
  return out.length();
}

size_t CudaVersion::format(char* buffer, size_t capacity) const {
  return format_to(buffer, capacity, "{}.{}", number / 1000, number % 1000 / 10);
}

size_t Count::format(char* buffer, size_t capacity) const {
  return format_to(buffer, capacity, "{} {}{}", number, noun, number == 1 ? "" : "s");
}

}  // namespace tiller::detail
