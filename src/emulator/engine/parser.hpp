// Turns PTX text into a syntax tree. It knows the grammar, but no instruction's meaning.
#pragma once

#include <optional>
#include <string_view>

#include "emulator/engine/syntax.hpp"

namespace tiller::emulator {

// Empty on success. On failure `module` holds what came before the error.
[[nodiscard]] std::optional<PtxError> parse(std::string_view text, syntax::Module& module);

}  // namespace tiller::emulator
