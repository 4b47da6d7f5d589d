// One replacement field of a message, such as "{:>8.2f}", and how a value is written in it. The grammar is that of
// std::format, without nested fields and locales.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/writer.hpp"

namespace tiller::detail {

struct FieldValue {
  FormatKind kind;
  const FormatWord* words;
};

// Reads a value of either kind of text.
std::string_view text_of(FieldValue value);

// `spec` is what follows the colon. One that is unknown, or does not suit the value, is shown after the value.
void write_field(Writer& out, FieldValue value, std::string_view spec);

}  // namespace tiller::detail
