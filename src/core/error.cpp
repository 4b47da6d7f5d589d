#include <cerrno>
#include <cstring>
#include <new>

#include "core/errors.hpp"
#include "core/status_tables.hpp"

namespace tiller {
namespace detail {
namespace {

size_t block_size(size_t text_length) { return sizeof(ErrorEntry) + text_length + 1; }

std::string_view view(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

StatusInfo describe_errno(int32_t native) {
  return {"errno",
          native,
          native == ENOMEM ? Code::kOutOfMemory : Code::kIo,
          strerrorname_np(native),
          strerrordesc_np(native),
          nullptr};
}

bool add_entry(Error& error, EntryKind kind, Message message, Site site) {
  const ErrorEntry* older = ErrorAccess::newest(error);
  const auto counted = static_cast<uint16_t>((older != nullptr ? older->counted : 0) + (kind != EntryKind::kSaved));
  if (counted > kMaxEntries) return false;

  Writer measure(static_cast<char*>(nullptr), size_t{0});
  measure.write(message);
  if (kind == EntryKind::kMessage && measure.length() == 0) return true;
  void* block = allocate(block_size(measure.length()));
  if (block == nullptr) return false;

  auto* entry =
      new (block) ErrorEntry{1, counted, kind, measure.length(), older, ErrorAccess::static_text(error), site};
  Writer(reinterpret_cast<char*>(entry + 1), entry->length + 1).write(message);
  ErrorAccess::push(error, entry);
  return true;
}

void retain(const ErrorEntry* entry) noexcept { __atomic_add_fetch(&entry->references, 1, __ATOMIC_RELAXED); }

void release(const ErrorEntry* entry) noexcept {
  while (entry != nullptr && __atomic_sub_fetch(&entry->references, 1, __ATOMIC_ACQ_REL) == 0) {
    const ErrorEntry* older = entry->older;
    deallocate(const_cast<ErrorEntry*>(entry), block_size(entry->length));
    entry = older;
  }
}

Error ErrorAccess::make_untraced(const Domain* domain, int32_t native, Code code, const char* static_text, Site site) {
  if (domain == nullptr) native = static_cast<int32_t>(Error::storable(code));
  return Error(Error::Words{Error::numbers(native, code, site.line), static_text, site.file, domain});
}

Error ErrorAccess::make(const Domain* domain, int32_t native, Code code, const char* static_text, Site site) {
  Error error = make_untraced(domain, native, code, static_text, site);
  add_backtrace(error);
  return error;
}

void ErrorAccess::set_code(Error& error, Code code) {
  const int32_t native = is_native(error) ? error.native() : static_cast<int32_t>(Error::storable(code));
  error.words_.numbers = Error::numbers(native, code, error.site().line) | (error.words_.numbers & Error::kHasEntries);
}

void ErrorAccess::set_site(Error& error, Site site) {
  error.words_.numbers =
      Error::numbers(error.native(), error.code(), site.line) | (error.words_.numbers & Error::kHasEntries);
  error.words_.file = site.file;
}

void ErrorAccess::push(Error& error, const ErrorEntry* entry) {
  error.words_.rest = entry;
  error.words_.numbers |= Error::kHasEntries;
}

const char* ErrorAccess::static_text(const Error& error) {
  return error.entries() != nullptr ? error.entries()->static_text : static_cast<const char*>(error.words_.rest);
}

const ErrorEntry* find_entry(const Error& error, EntryKind kind) {
  const ErrorEntry* entry = ErrorAccess::newest(error);
  while (entry != nullptr && entry->kind != kind) entry = entry->older;
  return entry;
}

Error annotated(const Error& error, EntryKind kind, Message message) {
  Error copy = error;
  add_entry(copy, kind, message, {});
  return copy;
}

Error with_context(const Error& error, Message message, Site site) {
  Error copy = error;
  add_entry(copy, EntryKind::kContext, message, site);
  return copy;
}

Error formatted_error(Code code, Message message, Site site) {
  Error error = ErrorAccess::make(nullptr, 0, code, nullptr, site);
  add_entry(error, EntryKind::kMessage, message, {});
  return error;
}

Error native_error(const Domain& domain, int32_t native, Code code, const char* call, Site site) {
  return ErrorAccess::make(&domain, native, code, call, site);
}

Error traced_status_error(const Domain& domain, int32_t native, Code code, const char* file, uint32_t line) {
  return native_error(domain, native, code, nullptr, {file, line});
}

Error static_error(Code code, const char* literal) { return ErrorAccess::make(nullptr, 0, code, literal, {}); }

Error out_of_host_memory(Site site) {
  return ErrorAccess::make(nullptr, 0, Code::kOutOfMemory, "out of host memory", site);
}

Error os_error(Code code, const char* call, int errno_value) {
  static constexpr Domain kErrno{"errno", describe_errno};
  return native_error(kErrno, errno_value, errno_value == ENOMEM ? Code::kOutOfMemory : code, call, {});
}

Error reclassified(Error error, Code code) {
  ErrorAccess::set_code(error, code);
  return error;
}

}  // namespace detail

using detail::EntryKind;
using detail::ErrorAccess;
using detail::ErrorEntry;

static_assert(sizeof(Error) == 4 * sizeof(void*), "a larger Error slows every Result");

Error::Error(Code code, std::string_view message, Site site)
    : Error(detail::formatted_error(code, detail::message(message), site)) {}

std::string_view Error::domain() const {
  if (words_.domain == &detail::kSavedDomain) return saved_text(entries(), detail::SavedText::kDomain);
  return words_.domain != nullptr ? words_.domain->name : "tiller";
}

StatusInfo Error::status() const {
  if (words_.domain == &detail::kSavedDomain) {
    using enum detail::SavedText;
    const auto text = [&](detail::SavedText which) { return saved_text(entries(), which); };
    return {text(kDomain), native(), code(), text(kName), text(kDescription), text(kHint)};
  }
  return words_.domain != nullptr ? words_.domain->describe(native()) : detail::describe_tiller(native());
}

std::string_view Error::message() const {
  if (const ErrorEntry* entry = find_entry(*this, EntryKind::kMessage)) return entry->text();
  const char* text = ErrorAccess::is_native(*this) ? nullptr : ErrorAccess::static_text(*this);
  if (text != nullptr) return text;
  const StatusInfo info = status();
  return detail::view(info.description != nullptr ? info.description : info.name);
}

std::string_view Error::call() const {
  if (const ErrorEntry* entry = find_entry(*this, EntryKind::kCall)) return entry->text();
  return detail::view(ErrorAccess::is_native(*this) ? ErrorAccess::static_text(*this) : nullptr);
}

std::string_view Error::hint() const {
  if (const ErrorEntry* entry = find_entry(*this, EntryKind::kHint)) return entry->text();
  // Advice about a status in general would only muddy a message that says what happened this time.
  if (!ErrorAccess::is_native(*this) || find_entry(*this, EntryKind::kMessage) != nullptr) return "";
  return detail::view(status().hint);
}

std::string_view Error::log() const {
  const ErrorEntry* entry = find_entry(*this, EntryKind::kLog);
  return entry != nullptr ? entry->text() : "";
}

size_t Error::Frames::size() const {
  size_t count = 0;
  for (const ErrorEntry* entry = newest_; entry != nullptr; entry = entry->older) {
    if (entry->kind == EntryKind::kContext) ++count;
  }
  return count;
}

Error::Frame Error::Frames::operator[](size_t index) const {
  size_t remaining = size();
  for (const ErrorEntry* entry = newest_; entry != nullptr; entry = entry->older) {
    if (entry->kind == EntryKind::kContext && --remaining == index) return {entry->text(), entry->site};
  }
  return {};
}

}  // namespace tiller
