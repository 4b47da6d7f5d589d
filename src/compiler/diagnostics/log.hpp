// Parses what NVRTC 12 and 13, and the ptxas inside them, write to their log. Only the return code says whether a
// compile succeeded; nothing here does.
#pragma once

#include <string_view>

#include "core/string.hpp"
#include "core/vector.hpp"
#include "tiller/diagnostic.hpp"

namespace tiller::detail {

// The file of a diagnostic that ptxas places by a line of the PTX.
inline constexpr std::string_view kPtxFile = "<ptx>";

// Views the log, which must outlive it.
struct ParsedLog {
  // In the log's order. A line that is not recognised becomes a remark, and summaries are dropped.
  Vector<Diagnostic> diagnostics;

  Vector<Note> notes;  // Those of the first diagnostic, then those of the second, and so on.
  Vector<String> storage;
};

[[nodiscard]] Result<ParsedLog> parse_log(std::string_view log);

}  // namespace tiller::detail
