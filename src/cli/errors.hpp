// Errors with no Site. A line of the command's own source means nothing to someone at a shell.
#pragma once

#include <string_view>

#include "tiller/result.hpp"

namespace tiller::cli {

inline constexpr Site kNoSite = {};

template <class... Args>
[[nodiscard]] Error problem(Code code, std::string_view format, const Args&... args) {
  return make_error(code, {format, kNoSite}, args...);
}

// For map_error: adds "while TEXT".
template <class... Args>
[[nodiscard]] auto during(std::string_view format, const Args&... args) {
  return context({format, kNoSite}, args...);
}

}  // namespace tiller::cli
