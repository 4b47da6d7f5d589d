// Checks everything that a module says, since loading and launching trust it.
#pragma once

#include "module/contents.hpp"
#include "module/index.hpp"

namespace tiller::detail {

// Telling that names are unique takes an index, which lookups then use.
struct ModuleNames {
  Index kernels;
  Index globals;
  Index graphs;
};

// Fails with kCorruptedData, and names the bad entry. It reads the tables of an image, but not its code.
[[nodiscard]] Result<ModuleNames> verify(const ModuleContents& contents);

}  // namespace tiller::detail
