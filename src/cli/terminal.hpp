// Output for people: colour where it is wanted, and text that cannot upset a terminal.
#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include "tiller/error.hpp"

namespace tiller::cli {

enum class Style { kBold, kRed, kMagenta, kCyan, kGreen, kYellow };

// Whether the stream is a terminal that understands escape sequences.
bool is_terminal(FILE* stream);

// The text in that style, if the stream is a terminal and NO_COLOR is not set.
std::string paint(FILE* stream, Style style, std::string_view text);

// One character of source text, as it is shown. Control characters and bytes that are not UTF-8 become "<1B>".
struct Glyph {
  size_t offset = 0;  // Of its first byte.
  std::string text;
  size_t columns = 0;
};
std::vector<Glyph> glyphs(std::string_view line);

// Each line of the text as its glyphs.
std::string printable(std::string_view text);

// Writes the text and a newline. On stderr, it first removes the progress line.
void print_line(FILE* stream, std::string_view text);

// Replaces the progress line, if stderr is a terminal. Empty text removes it.
void show_progress(std::string_view text);

void print_error(const Error& error);

}  // namespace tiller::cli
