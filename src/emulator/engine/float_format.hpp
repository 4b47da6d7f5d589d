// Conversions between floating-point formats in software, for the formats and roundings that hosts lack.
#pragma once

#include <cstdint>

#include "emulator/engine/types.hpp"

namespace tiller::emulator {

enum class Rounding : uint8_t { kNearest, kZero, kDown, kUp };

// `format` is f16, bf16, f32 or f64 throughout.

// Exact, since a double holds every value of the others.
double to_double(uint64_t bits, Type format);

// A NaN becomes the format's canonical one, except in f64, where it keeps its payload.
uint64_t from_double(double value, Type format, Rounding rounding = Rounding::kNearest);

uint64_t from_integer(bool negative, uint64_t magnitude, Type format, Rounding rounding);

// A subnormal becomes a zero of the same sign.
uint64_t flush_subnormal(uint64_t bits, Type format);

// Clamps to [0, 1]. NaN becomes 0.
template <typename T>
T saturate(T value) {
  return value > 1 ? 1 : value > 0 ? value : 0;
}

}  // namespace tiller::emulator
