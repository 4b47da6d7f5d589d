// A Diagnostic as text.

#include "tiller/diagnostic.hpp"

#include <cstdio>

#include "core/errors.hpp"

namespace tiller {
namespace {

using detail::Writer;

void write_line(Writer& out, const Location& location, Severity severity, std::string_view message) {
  if (!location.file.empty()) {
    out.write(location.file);
    if (location.line != 0) out.print(":{}", location.line);
    if (location.line != 0 && location.column != 0) out.print(":{}", location.column);
    out.write(": ");
  }
  out.print("{}: {}", severity_name(severity), message);
}

void write_diagnostic(Writer& out, const Diagnostic& diagnostic) {
  if (diagnostic.error != nullptr && diagnostic.severity == Severity::kError) {
    write_report(out, *diagnostic.error);
  } else {
    write_line(out, diagnostic.location, diagnostic.severity, diagnostic.message);
  }
  if (diagnostic.number != 0) out.print(" [#{}]", diagnostic.number);
  for (const Note& note : diagnostic.notes) {
    out.write("\n");
    write_line(out, note.location, Severity::kNote, note.message);
  }
}

}  // namespace

const char* severity_name(Severity severity) {
  switch (severity) {
    case Severity::kWarning: return "warning";
    case Severity::kNote: return "note";
    case Severity::kRemark: return "remark";
    default: return "error";
  }
}

size_t Diagnostic::format(char* buffer, size_t capacity) const {
  Writer out(buffer, capacity);
  write_diagnostic(out, *this);
  return out.length();
}

void Diagnostic::print(void (*write)(std::string_view piece, void* user_data), void* user_data) const {
  Writer out(write, user_data);
  write_diagnostic(out, *this);
}

bool print_diagnostic(const Diagnostic& diagnostic) {
  flockfile(stderr);
  diagnostic.print(detail::write_to_stderr, nullptr);
  std::fputc('\n', stderr);
  funlockfile(stderr);
  return true;
}

}  // namespace tiller
