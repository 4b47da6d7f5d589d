// The bytes of an Error. A number takes four, lowest first. A text is its length plus one, or 0 for none, and then its
// bytes.
//
//   "TIER", the format (1), the code, the native status, the line, the two numbers of SavedExtras
//   the texts of SavedText, in order
//   the count of entries, and for each, oldest first: its kind, its line, its file and its text
//   a checksum of all that (32-bit FNV-1a)

#include "tiller/error_bytes.hpp"

#include <bit>
#include <cstring>

#include "core/errors.hpp"

namespace tiller {
namespace detail {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint32_t kErrorMagic = 0x52454954;
constexpr uint32_t kErrorFormat = 1;

uint32_t checksum_of(const char* bytes, size_t size) {
  uint32_t sum = 0x811c9dc5;
  for (size_t i = 0; i < size; ++i) sum = (sum ^ static_cast<uint8_t>(bytes[i])) * 0x01000193;
  return sum;
}

// With no bytes, it only measures.
struct ErrorEncoder {
  void put(const void* data, size_t count) {
    if (bytes != nullptr && count != 0) std::memcpy(bytes + size, data, count);
    size += count;
  }
  void number(uint32_t value) { put(&value, sizeof value); }
  void text(std::string_view value) {
    number(value.data() != nullptr ? static_cast<uint32_t>(value.size()) + 1 : 0);
    put(value.data(), value.size());
  }

  // The depth is bounded by the limit on entries.
  void entries(const ErrorEntry* entry, uint32_t newer) {
    while (entry != nullptr && entry->kind == EntryKind::kSaved) entry = entry->older;
    if (entry == nullptr) return number(newer);
    entries(entry->older, newer + 1);
    number(static_cast<uint32_t>(entry->kind));
    number(entry->site.line);
    text(text_or_none(entry->site.file));
    text(entry->text());
  }

  void error(const Error& error, SavedExtras extras) {
    for (const uint32_t value : {kErrorMagic, kErrorFormat, static_cast<uint32_t>(error.code()),
                                 static_cast<uint32_t>(error.native()), error.site().line, extras[0], extras[1]}) {
      number(value);
    }
    const StatusInfo status = ErrorAccess::is_native(error) ? error.status() : StatusInfo();
    for (const char* saved : {error.site().file, ErrorAccess::static_text(error), status.domain, status.name,
                              status.description, status.hint}) {
      text(text_or_none(saved));
    }
    entries(ErrorAccess::newest(error), 0);
    number(bytes != nullptr ? checksum_of(bytes, size) : 0);
  }

  char* bytes = nullptr;
  size_t size = 0;
};

// Past the end it gives zeros, and remembers that.
struct ErrorDecoder {
  const char* take(size_t count) {
    overran |= count > rest.size();
    if (overran) return nullptr;
    rest.remove_prefix(count);
    return rest.data() - count;
  }
  uint32_t number() {
    uint32_t value = 0;
    if (const char* data = take(sizeof value)) std::memcpy(&value, data, sizeof value);
    return value;
  }
  std::string_view text() {
    const uint32_t stored = number();
    const char* data = stored != 0 ? take(stored - 1) : nullptr;
    return data != nullptr ? std::string_view(data, stored - 1) : std::string_view();
  }

  std::string_view rest;
  bool overran = false;
};

Result<Error> decode_error(std::string_view bytes, SavedExtras& extras) {
  const auto damaged = [] { return fail(static_error(Code::kCorruptedData, "the bytes of an Error are damaged")); };
  ErrorDecoder in{bytes};
  TILLER_ENSURE(in.number() == kErrorMagic, Code::kCorruptedData, "these {} do not hold an Error",
                Count{bytes.size(), "byte"});
  const size_t summed = bytes.size() - sizeof(uint32_t);
  if (ErrorDecoder{{bytes.data() + summed, sizeof(uint32_t)}}.number() != checksum_of(bytes.data(), summed)) {
    return damaged();
  }
  const uint32_t format = in.number();
  TILLER_ENSURE(format == kErrorFormat, Code::kNotSupported,
                "this Error was saved in format {}, and this release reads format {}; update Tiller", format,
                kErrorFormat);

  const auto code = static_cast<Code>(in.number());
  const auto native = static_cast<int32_t>(in.number());
  const uint32_t line = in.number();
  extras = {in.number(), in.number()};
  SavedTexts texts;
  for (std::string_view& text : texts) text = in.text();
  TILLER_TRY_ASSIGN(Error error, saved_error(code, native, line, texts));

  const uint32_t count = in.number();
  if (count > kMaxEntries) return damaged();
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t kind = in.number();
    const uint32_t entry_line = in.number();
    const std::string_view file = in.text();
    const std::string_view text = in.text();
    if (in.overran || kind >= static_cast<uint32_t>(EntryKind::kSaved)) return damaged();
    TILLER_TRY(add_saved_entry(error, static_cast<EntryKind>(kind), text, file, entry_line));
  }
  if (in.overran || in.rest.size() != sizeof(uint32_t)) return damaged();
  return error;
}

}  // namespace

size_t error_to_bytes(const Error& error, SavedExtras extras, void* bytes, size_t capacity) {
  ErrorEncoder measure;
  measure.error(error, extras);
  if (bytes != nullptr && measure.size <= capacity) ErrorEncoder{static_cast<char*>(bytes)}.error(error, extras);
  return measure.size;
}

Result<Error> error_from_bytes(const void* bytes, size_t size, SavedExtras& extras) {
  TILLER_ENSURE(bytes != nullptr || size == 0, Code::kArgumentNull, "`bytes` is null");
  return decode_error({static_cast<const char*>(bytes), size}, extras);
}

}  // namespace detail

size_t error_to_bytes(const Error& error, void* bytes, size_t capacity) {
  return detail::error_to_bytes(error, {}, bytes, capacity);
}

Result<Error> error_from_bytes(const void* bytes, size_t size, Site site) {
  detail::SavedExtras unused;
  return detail::at(site, [&] { return detail::error_from_bytes(bytes, size, unused); });
}

}  // namespace tiller
