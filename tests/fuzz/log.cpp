// NVRTC's log, and the line information in its PTX. A source can put any text in either.
#include "compiler/diagnostics/log.hpp"

#include "compiler/diagnostics/ptx_lines.hpp"
#include "fuzz/fuzz.hpp"

void tiller::fuzz::fuzz_log(std::string_view input) {
  const detail::ParsedLog parsed = must(detail::parse_log(input));
  for (const Diagnostic& diagnostic : parsed.diagnostics) {
    check_format(diagnostic);
    touch(diagnostic.location.source_line);
    for (const Note& note : diagnostic.notes) touch(note.location.source_line);
  }

  detail::Handlers handlers;
  detail::Toolkit toolkit;
  const detail::Sources sources = must(detail::Sources::gather({.source = "\n"}, toolkit, false, handlers));
  touch(must(sources.without_aliases(input)));
  const detail::PtxLines lines = must(detail::PtxLines::read(input, sources));
  for (uint32_t line = 0; line < 8; ++line) {
    if (const auto location = lines.find(line)) touch(location->file);
  }
}
