// How the library makes and amends Errors.
//
// Internal functions do not pass a Site around. Each public function wraps its work in at(), which puts the caller's
// line on whatever failure comes out.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include "core/writer.hpp"
#include "tiller/detail/allocate.hpp"
#include "tiller/result.hpp"

namespace tiller::detail {

// Bounds what runaway recursion can add, and the time to print it.
inline constexpr uint16_t kMaxEntries = 256;

// An immutable piece of an Error's text, which follows it in the same block. Each refers to the one added before it,
// so copies of an Error share what they have in common.
struct ErrorEntry {
  std::string_view text() const { return {reinterpret_cast<const char*>(this + 1), length}; }

  mutable uint32_t references;
  uint16_t counted;  // How many of this and the older ones count towards kMaxEntries.
  EntryKind kind;
  size_t length;
  const ErrorEntry* older;
  const char* static_text;  // What the Error held before it had entries.
  Site site;
};

struct ErrorAccess {
  static Error make(const Domain* domain, int32_t native, Code code, const char* static_text, Site site);
  static Error make_untraced(const Domain* domain, int32_t native, Code code, const char* static_text, Site site);
  static void set_code(Error& error, Code code);
  static void set_site(Error& error, Site site);
  static void push(Error& error, const ErrorEntry* entry);  // Takes over the reference.
  static bool is_native(const Error& error) { return error.words_.domain != nullptr; }
  static const ErrorEntry* newest(const Error& error) { return error.entries(); }
  static const char* static_text(const Error& error);
};

// False if memory is short, or the Error is full.
bool add_entry(Error& error, EntryKind kind, Message message, Site site);

// The newest entry of that kind, or null.
const ErrorEntry* find_entry(const Error& error, EntryKind kind);

// Never allocates, so `literal` must be static.
Error static_error(Code code, const char* literal);

StatusInfo describe_errno(int32_t native);

// An Error in the domain "errno". ENOMEM is always kOutOfMemory.
Error os_error(Code code, const char* call, int errno_value);

// The same failure in another class.
Error reclassified(Error error, Code code);

// These three copy their text. A view whose data is null stands for a text that is missing.
using SavedTexts = std::array<std::string_view, static_cast<size_t>(SavedText::kCount)>;
[[nodiscard]] Result<Error> saved_error(Code code, int32_t native, uint32_t line, const SavedTexts& texts);
[[nodiscard]] Result<void> add_saved_entry(Error& error, EntryKind kind, std::string_view text, std::string_view file,
                                           uint32_t line);
Error named_status_error(const char* domain, int32_t native, const char* name);  // Classed by the name, or null.

inline std::string_view text_or_none(const char* text) { return text != nullptr ? text : std::string_view(); }

// The public functions of these names, with room for what the C API keeps beside an Error.
using SavedExtras = std::array<uint32_t, 2>;
size_t error_to_bytes(const Error& error, SavedExtras extras, void* bytes, size_t capacity);
[[nodiscard]] Result<Error> error_from_bytes(const void* bytes, size_t size, SavedExtras& extras);

// The name of the function that an expression calls: "open" in "api->open<int>(path)".
std::string_view function_in(std::string_view expression);

// Adds the call stack if TILLER_BACKTRACE=1.
void add_backtrace(Error& error);

// Writes what Error::format does.
void write_report(Writer& out, const Error& error);

// Writes "at FILE:LINE", or "in FUNCTION" for a call from C.
void write_site(Writer& out, Site site);

// Annotations for Error::with and map_error, beside the public context(), note() and hint().

// A frame with no site of its own: "while allocating 96 GiB on device 0".
template <class... Values>
[[gnu::always_inline]] inline auto during(const Values&... values) {
  return annotation<EntryKind::kContext>(values...);
}

// Replaces the first line. A native status moves to the second.
template <class... Values>
[[gnu::always_inline]] inline auto headline(const Values&... values) {
  return annotation<EntryKind::kMessage>(values...);
}

// A line that says where the failure really happened. The Error's own site then reads "noticed at".
template <class... Values>
[[gnu::always_inline]] inline auto origin(const Values&... values) {
  return annotation<EntryKind::kOrigin>(values...);
}

// What Error::log() returns.
inline auto raw_log(std::string_view text) { return annotation<EntryKind::kLog>(text); }

// For clean-up that goes on after a failure: a later failure never hides an earlier one.
inline Result<void> first_failure(const Result<void>& earlier, const Result<void>& later) {
  return earlier ? later : earlier;
}

// Runs `work`, and blames `site` for its failure.
template <class Work>
[[gnu::always_inline]] inline auto at(Site site, const Work& work) {
  auto result = work();
  if (__builtin_expect(!result.has_value(), 0)) ErrorAccess::set_site(result.error(), site);
  return result;
}

}  // namespace tiller::detail
