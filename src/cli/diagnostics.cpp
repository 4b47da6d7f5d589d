#include "diagnostics.hpp"

#include <algorithm>

#include "terminal.hpp"
#include "text.hpp"

namespace tiller::cli {
namespace {

// Generated code can have lines of any length, so only this many characters are shown on each side of the caret.
constexpr size_t kReach = 120;

Style style_of(Severity severity) {
  switch (severity) {
    case Severity::kError: return Style::kRed;
    case Severity::kWarning: return Style::kMagenta;
    default: return Style::kCyan;
  }
}

std::string headline(const Location& location, Severity severity, std::string_view message) {
  std::string place;
  if (!location.file.empty()) {
    place = printable(location.file);
    if (location.line != 0) place += cat(":", location.line);
    if (location.line != 0 && location.column != 0) place += cat(":", location.column);
    place = paint(stderr, Style::kBold, place + ":") + " ";
  }
  return cat(place, paint(stderr, style_of(severity), cat(severity_name(severity), ":")), " ", printable(message));
}

// The source line and the caret, each after a newline.
std::string excerpt(const Location& location) {
  if (location.source_line.empty()) return "";
  const std::vector<Glyph> line = glyphs(location.source_line);
  const size_t caret =
      std::count_if(line.begin(), line.end(), [&](const Glyph& glyph) { return glyph.offset + 1 < location.column; });
  const size_t begin = caret - std::min(caret, kReach);
  const size_t end = std::min(line.size(), caret + kReach);

  std::string shown = begin > 0 ? "..." : "";
  size_t indent = shown.size();
  for (size_t i = begin; i < end; ++i) {
    shown += line[i].text;
    if (i < caret) indent += line[i].columns;
  }
  if (end < line.size()) shown += "...";

  const std::string number = location.line != 0 ? text_of(location.line) : "";
  const std::string gutter = padding(number.size(), 5) + number;
  std::string text = cat("\n", gutter, " | ", shown);
  if (location.column != 0) {
    text += cat("\n", padding(0, gutter.size()), " | ", padding(0, indent), paint(stderr, Style::kGreen, "^"));
  }
  return text;
}

}  // namespace

bool show_diagnostic(const Diagnostic& diagnostic) {
  if (diagnostic.error != nullptr && diagnostic.severity == Severity::kError) {
    print_error(*diagnostic.error);
    return true;
  }
  std::string text = headline(diagnostic.location, diagnostic.severity, diagnostic.message);
  if (diagnostic.number != 0) text += cat(" [#", diagnostic.number, "]");
  text += excerpt(diagnostic.location);
  for (const Note& note : diagnostic.notes) {
    text += cat("\n", headline(note.location, Severity::kNote, note.message), excerpt(note.location));
  }
  print_line(stderr, text);
  return true;
}

}  // namespace tiller::cli
