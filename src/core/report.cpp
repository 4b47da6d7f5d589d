// An Error as text.

#include <cstdio>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace tiller {
namespace detail {
namespace {

// Later lines are indented, so that only a report's first line starts at the margin.
void write_indented(Writer& out, std::string_view text) {
  out.write(take_until(text, '\n'));
  while (!text.empty()) out.print("\n    {}", take_until(text, '\n'));
}

void write_status(Writer& out, const StatusInfo& status) {
  if (status.name != nullptr) {
    out.print("{} ({})", status.name, status.native);
  } else {
    out.print("{} status {}", status.domain, status.native);
  }
  const std::string_view description = status.description != nullptr ? status.description : "";
  if (!description.empty() && (status.name == nullptr || description != status.name)) out.print(": {}", description);
}

void write_headline(Writer& out, const Error& error) {
  if (const char* name = code_name(error.code())) {
    out.print("error[{}]: ", name);
  } else {
    out.print("error[{}]: ", error.code());
  }
  if (!ErrorAccess::is_native(error)) return write_indented(out, error.message());
  if (find_entry(error, EntryKind::kMessage) != nullptr) {
    write_indented(out, error.message());
    out.write("\n  ");
  }
  write_status(out, error.status());
}

void write_place(Writer& out, const Error& error, bool noticed) {
  const Site site = error.site();
  // The static text is the function's name, or the whole expression that TILLER_CALL saw.
  const std::string_view call = text_or_none(ErrorAccess::is_native(error) ? ErrorAccess::static_text(error) : nullptr);
  if (call.empty() && site.file == nullptr) return;
  out.write(noticed ? "\n  noticed " : "\n  ");
  if (!call.empty())
    out.print("in {:.200}{}{}", call, call.size() > 200 ? "..." : "", site.file != nullptr ? ", " : "");
  write_site(out, site);
}

// Oldest first. The depth is bounded by the limit on entries.
void write_entries(Writer& out, const ErrorEntry* entry, EntryKind kind, std::string_view label) {
  while (entry != nullptr && entry->kind != kind) entry = entry->older;
  if (entry == nullptr) return;
  write_entries(out, entry->older, kind, label);
  out.print("\n  {}", label);
  write_indented(out, entry->text());
  if (entry->site.file != nullptr) out.write(", ");
  write_site(out, entry->site);
}

}  // namespace

void write_site(Writer& out, Site site) {
  if (site.file == nullptr) return;
  if (site.line == 0) return out.print("in {}", site.file);
  out.print("at {}:{}", site.file, site.line);
}

void write_report(Writer& out, const Error& error) {
  const ErrorEntry* entries = ErrorAccess::newest(error);
  write_headline(out, error);
  write_entries(out, entries, EntryKind::kOrigin, "");
  write_place(out, error, find_entry(error, EntryKind::kOrigin) != nullptr);
  write_entries(out, entries, EntryKind::kContext, "while ");
  write_entries(out, entries, EntryKind::kNote, "note: ");
  if (const std::string_view advice = error.hint(); !advice.empty()) {
    out.write("\n  help: ");
    write_indented(out, advice);
  }
  write_entries(out, entries, EntryKind::kBacktrace, "backtrace:");
}

}  // namespace detail

size_t Error::format(char* buffer, size_t capacity) const {
  detail::Writer out(buffer, capacity);
  write_report(out, *this);
  return out.length();
}

void print(const Error& error) {
  detail::Writer out(detail::write_to_stderr, nullptr);
  flockfile(stderr);
  write_report(out, error);
  out.write("\n");
  funlockfile(stderr);
}

}  // namespace tiller
