// "Did you mean": the known name that is nearest to a misspelt one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/writer.hpp"
#include "tiller/error.hpp"

namespace tiller::detail {

// Show it each known name, and then ask for the Error. It allocates nothing until then.
class NameSuggester {
 public:
  explicit NameSuggester(std::string_view wanted) : wanted_(wanted) {}

  void consider(std::string_view known);

  // "OWNER has no WHAT named 'x'", with the names that it does have, and the nearest if one is near.
  Error error(Code code, std::string_view owner, std::string_view what) const;

 private:
  std::string_view wanted_;
  std::string_view nearest_;
  size_t distance_ = SIZE_MAX;
  size_t count_ = 0;
  ShortText<1024> listed_;
};

}  // namespace tiller::detail
