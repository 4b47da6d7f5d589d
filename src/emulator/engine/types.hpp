// PTX's types and state spaces.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tiller::emulator {

struct Type {
  enum class Kind : uint8_t { kNone, kBits, kUnsigned, kSigned, kFloat, kBrainFloat, kPredicate };

  Kind kind = Kind::kNone;
  uint8_t bits = 0;     // Of the whole: 32 for f16x2.
  bool paired = false;  // Two 16-bit values side by side.

  [[nodiscard]] bool is_signed() const { return kind == Kind::kSigned; }
  [[nodiscard]] bool is_integer() const { return kind == Kind::kBits || kind == Kind::kUnsigned || is_signed(); }
  [[nodiscard]] bool is_float() const { return kind == Kind::kFloat || kind == Kind::kBrainFloat; }
  [[nodiscard]] bool is_half() const { return is_float() && element().bits == 16; }
  [[nodiscard]] unsigned bytes() const { return bits / 8; }
  [[nodiscard]] Type element() const { return paired ? Type{kind, 16} : *this; }
  bool operator==(const Type&) const = default;
};

constexpr Type kPred = {Type::Kind::kPredicate, 1};
constexpr Type kU32 = {Type::Kind::kUnsigned, 32};
constexpr Type kU64 = {Type::Kind::kUnsigned, 64};
constexpr Type kS32 = {Type::Kind::kSigned, 32};
constexpr Type kS64 = {Type::Kind::kSigned, 64};
constexpr Type kF32 = {Type::Kind::kFloat, 32};
constexpr Type kF64 = {Type::Kind::kFloat, 64};

enum class Space : uint8_t { kGeneric, kGlobal, kConst, kShared, kLocal, kParam, kRegister };

// Each takes a word without its dot, such as "u32" or "shared::cta".
std::optional<Type> type_named(std::string_view word);
std::optional<Space> space_named(std::string_view word);

}  // namespace tiller::emulator
