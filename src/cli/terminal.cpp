#include "terminal.hpp"

#include <unistd.h>

#include <clocale>
#include <cstdlib>
#include <cwchar>

#include "text.hpp"

namespace tiller::cli {
namespace {

constexpr size_t kTabWidth = 8;

bool progress_shown = false;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

const char* sgr_parameters(Style style) {
  switch (style) {
    case Style::kRed: return "1;31";
    case Style::kGreen: return "1;32";
    case Style::kYellow: return "1;33";
    case Style::kMagenta: return "1;35";
    case Style::kCyan: return "1;36";
    default: return "1";
  }
}

}  // namespace

bool is_terminal(FILE* stream) { return isatty(fileno(stream)) != 0 && environment("TERM") != "dumb"; }

std::string paint(FILE* stream, Style style, std::string_view text) {
  if (!is_terminal(stream) || !environment("NO_COLOR").empty()) return std::string(text);
  return cat("\033[", sgr_parameters(style), "m", text, "\033[0m");
}

std::vector<Glyph> glyphs(std::string_view line) {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous = uselocale(utf8);
  std::vector<Glyph> shown;
  size_t column = 0;
  for (size_t offset = 0, length = 0; offset < line.size(); offset += length) {
    wchar_t character = 0;
    std::mbstate_t state{};
    length = std::mbrtowc(&character, &line[offset], line.size() - offset, &state);
    const int width = length >= 1 && length <= 4 ? wcwidth(character) : -1;
    if (width >= 0) {
      shown.push_back({offset, std::string(line.substr(offset, length)), static_cast<size_t>(width)});
    } else {
      char escaped[5];
      std::snprintf(escaped, sizeof escaped, "<%02X>", static_cast<unsigned char>(line[offset]));
      const std::string text = line[offset] == '\t' ? padding(column % kTabWidth, kTabWidth) : escaped;
      shown.push_back({offset, text, text.size()});
      length = 1;
    }
    column += shown.back().columns;
  }
  uselocale(previous);
  return shown;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const std::string_view line : split(text, '\n')) {
    for (const Glyph& glyph : glyphs(line)) shown += glyph.text;
    shown += '\n';
  }
  shown.pop_back();
  return shown;
}

void print_line(FILE* stream, std::string_view text) {
  if (stream == stderr) {
    show_progress("");
    std::fflush(stdout);  // Keeps the order where both go to one file.
  }
  const std::string line = cat(text, "\n");
  std::fwrite(line.data(), 1, line.size(), stream);
}

void show_progress(std::string_view text) {
  if ((text.empty() && !progress_shown) || !is_terminal(stderr)) return;
  std::fputs(cat("\r\033[K", text).c_str(), stderr);
  progress_shown = !text.empty();
}

void print_error(const Error& error) {
  const std::string report = printable(text_of(error));
  const size_t label = report.find(':') + 1;  // "error[NAME]:"
  print_line(stderr, paint(stderr, Style::kRed, report.substr(0, label)) + report.substr(label));
}

}  // namespace tiller::cli
