#include "compiler/diagnostics/ptx_lines.hpp"

#include <algorithm>

#include "module/lexing.hpp"

namespace tiller::detail {
namespace {

// PTX has the current folder before a relative name, so the longest ending that is one of the user's files is taken.
std::string_view label_for(std::string_view path, const Sources& sources) {
  while (!path.empty() && !sources.labels.find(hash_of(path))) take_until(path, '/');
  return path;
}

}  // namespace

Result<PtxLines> PtxLines::read(std::string_view ptx, const Sources& sources) {
  PtxLines lines;
  for (uint32_t number = 1; !ptx.empty(); ++number) {
    const std::string_view whole = take_until(ptx, '\n');
    std::string_view rest = trim(whole);
    Mark mark{.ptx_line = number};
    if (whole == "}" ||
        (take(rest, ".loc\t") && take_number(rest, mark.file) && take(rest, " ") && take_number(rest, mark.line))) {
      TILLER_TRY(lines.marks_.push(mark));
    } else if (take(rest, ".file\t") && take_number(rest, mark.file) && take(rest, " \"") && mark.file <= kMaxHeaders) {
      if (mark.file >= lines.labels_.size()) TILLER_TRY(lines.labels_.resize(mark.file + 1));
      lines.labels_[mark.file] = label_for(take_until(rest, '"'), sources);
    }
  }
  return lines;
}

std::optional<Location> PtxLines::find(uint32_t ptx_line) const {
  const Mark* next =
      std::partition_point(marks_.begin(), marks_.end(), [&](const Mark& mark) { return mark.ptx_line <= ptx_line; });
  if (next == marks_.begin()) return std::nullopt;
  const Mark& mark = next[-1];
  if (mark.line == 0 || mark.file >= labels_.size() || labels_[mark.file].empty()) return std::nullopt;
  return Location{.file = labels_[mark.file], .line = mark.line};
}

}  // namespace tiller::detail
