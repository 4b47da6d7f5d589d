// Finds the place in the user's source that a line of PTX came from, by the PTX's own line information.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "compiler/source/sources.hpp"
#include "tiller/diagnostic.hpp"

namespace tiller::detail {

class PtxLines {
 public:
  [[nodiscard]] static Result<PtxLines> read(std::string_view ptx, const Sources& sources);

  // With the file's label. Nothing for code that is not the user's, or has no line information.
  std::optional<Location> find(uint32_t ptx_line) const;

 private:
  // A ".loc FILE LINE COLUMN", which holds until the next, or the end of its function.
  struct Mark {
    uint32_t ptx_line = 0;
    uint32_t file = 0;
    uint32_t line = 0;
  };

  Vector<Mark> marks_;
  Vector<std::string_view> labels_;  // By the PTX's number for the file.
};

}  // namespace tiller::detail
