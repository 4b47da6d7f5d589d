#include "emulator/engine/float_format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "emulator/engine/bits.hpp"

namespace tiller::emulator {
namespace {

struct Fields {
  int fraction;
  int exponent;

  [[nodiscard]] int bias() const { return (1 << (exponent - 1)) - 1; }
  [[nodiscard]] uint64_t sign() const { return uint64_t{1} << (fraction + exponent); }
  [[nodiscard]] uint64_t infinity() const { return low_bits(exponent) << fraction; }
};

Fields fields_of(Type format) {
  if (format.kind == Type::Kind::kBrainFloat) return {7, 8};
  if (format.bits == 16) return {10, 5};
  return format.bits == 32 ? Fields{23, 8} : Fields{52, 11};
}

// Rounds magnitude * 2^scale.
uint64_t pack(bool negative, uint64_t magnitude, int scale, Fields fields, Rounding rounding) {
  const uint64_t sign = negative ? fields.sign() : 0;
  if (magnitude == 0) return sign;
  const bool outwards = rounding == (negative ? Rounding::kDown : Rounding::kUp);
  const int top = 63 - std::countl_zero(magnitude) + scale;
  if (top > fields.bias()) return sign | (fields.infinity() - (outwards || rounding == Rounding::kNearest ? 0 : 1));

  const int exponent = std::max(top, 1 - fields.bias());
  const int dropped = std::min(exponent - fields.fraction - scale, 65);
  const Uint128 fixed_point =
      dropped >= 0 ? (Uint128{magnitude} << 64) >> dropped : Uint128{magnitude} << (64 - dropped);
  const auto kept = static_cast<uint64_t>(fixed_point >> 64);
  const auto rest = static_cast<uint64_t>(fixed_point);
  constexpr uint64_t kHalf = uint64_t{1} << 63;
  const bool up = rounding == Rounding::kNearest ? rest > kHalf || (rest == kHalf && kept % 2 == 1)
                                                 : outwards && (rest != 0 || kept == 0);
  // The leading bit of `kept`, and any carry out of it, add themselves to the exponent.
  return sign | ((static_cast<uint64_t>(exponent + fields.bias() - 1) << fields.fraction) + kept + (up ? 1 : 0));
}

}  // namespace

double to_double(uint64_t bits, Type format) {
  if (format.bits == 64) return std::bit_cast<double>(bits);
  if (format.bits == 32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (format.kind == Type::Kind::kBrainFloat) return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));

  // An f16's fields, moved to where a double's are, give its value but for the difference in bias.
  const uint64_t moved = (bits & 0x8000) << 48 | (bits & 0x7fff) << 42;
  if ((bits & 0x7c00) == 0x7c00) return std::bit_cast<double>(moved | fields_of(kF64).infinity());
  return std::bit_cast<double>(moved) * 0x1p1008;
}

uint64_t from_double(double value, Type format, Rounding rounding) {
  const auto bits = std::bit_cast<uint64_t>(value);
  if (format.bits == 64) return bits;
  const Fields fields = fields_of(format);
  if (std::isnan(value)) return fields.sign() - 1;
  if (std::isinf(value)) return (value < 0 ? fields.sign() : 0) | fields.infinity();
  const auto exponent = static_cast<int>(bits >> 52 & 0x7ff);
  const uint64_t magnitude = (bits & low_bits(52)) | uint64_t{exponent != 0} << 52;
  return pack(std::signbit(value), magnitude, std::max(exponent, 1) - 1075, fields, rounding);
}

uint64_t from_integer(bool negative, uint64_t magnitude, Type format, Rounding rounding) {
  return pack(negative, magnitude, 0, fields_of(format), rounding);
}

uint64_t flush_subnormal(uint64_t bits, Type format) {
  const Fields fields = fields_of(format);
  return (bits & fields.infinity()) == 0 ? bits & fields.sign() : bits;
}

}  // namespace tiller::emulator
