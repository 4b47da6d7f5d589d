// Between a module's contents and the bytes of its file.
#pragma once

#include <cstddef>
#include <span>

#include "core/string.hpp"
#include "module/arena.hpp"
#include "module/contents.hpp"

namespace tiller::detail {

// A whole, sealed file. It checks only the size, and fails with kArgumentOutOfRange past kMaxModuleBytes.
[[nodiscard]] Result<String> encode(const ModuleContents& contents);

// Views of `file`, whose envelope has been checked, and of `arena`. All lie in bounds, but what they say is not yet
// verified. Fails with kCorruptedData.
[[nodiscard]] Result<ModuleContents> decode(std::span<const std::byte> file, Arena& arena);

}  // namespace tiller::detail
