// cvt: conversions between all the integer and floating-point types.
#include <algorithm>
#include <cmath>

#include "emulator/engine/instructions/families.hpp"
#include "emulator/engine/instructions/lanewise.hpp"

namespace tiller::emulator {
namespace {

constexpr uint8_t kToIntegral = 1;  // The variant of .rni and its kind.

template <typename To, typename From>
To cast(From value) {
  return static_cast<To>(value);
}

uint64_t integer_to_integer(const Modes& modes, uint64_t a, uint64_t, uint64_t, uint64_t) {
  const Int128 value = value_of(a, modes.source);
  return modes.saturate ? clamp_to(value, modes.type)
                        : extend(static_cast<uint64_t>(value), modes.type.bits, modes.type.is_signed());
}

uint64_t integer_to_float(const Modes& modes, uint64_t a, uint64_t, uint64_t, uint64_t) {
  Int128 value = value_of(a, modes.source);
  if (modes.saturate) value = saturate(value);
  return from_integer(value < 0, static_cast<uint64_t>(value < 0 ? -value : value), modes.type, modes.rounding);
}

// .ftz touches only f32, on either side.
uint64_t flushed(const Modes& modes, uint64_t bits, Type format) {
  return modes.flush && format == kF32 ? flush_subnormal(bits, format) : bits;
}

double read_float(const Modes& modes, uint64_t bits) {
  const double value = to_double(flushed(modes, bits, modes.source), modes.source);
  if (modes.variant != kToIntegral) return value;
  switch (modes.rounding) {
    case Rounding::kNearest: return std::rint(value);
    case Rounding::kZero: return std::trunc(value);
    case Rounding::kDown: return std::floor(value);
    default: return std::ceil(value);
  }
}

uint64_t float_to_integer(const Modes& modes, uint64_t a, uint64_t, uint64_t, uint64_t) {
  const double value = read_float(modes, a);
  if (std::isnan(value)) {
    const bool gives_top_bit = modes.source == kF64 || modes.type.bits == 64;
    return gives_top_bit ? extend(uint64_t{1} << (modes.type.bits - 1), modes.type.bits, modes.type.is_signed()) : 0;
  }
  if (std::fabs(value) < 0x1p63) return clamp_to(static_cast<int64_t>(value), modes.type);
  return clamp_to(static_cast<Int128>(std::clamp(value, -0x1p65, 0x1p65)), modes.type);
}

uint64_t float_to_float(const Modes& modes, uint64_t a, uint64_t, uint64_t, uint64_t) {
  double value = read_float(modes, a);
  if (modes.saturate) value = saturate(value);
  if (modes.relu && value <= 0) value = 0;
  return flushed(modes, from_double(value, modes.type.element(), modes.rounding), modes.type);
}

uint64_t floats_to_pair(const Modes& modes, uint64_t high, uint64_t low, uint64_t, uint64_t) {
  return float_to_float(modes, high, 0, 0, 0) << 16 | float_to_float(modes, low, 0, 0, 0);
}

// The commonest conversions, where the host's own is exactly right.
Handler native_conversion(const Modes& modes) {
  const Type to = modes.type;
  const Type from = modes.source;
  if (modes.saturate || modes.flush || modes.rounding != Rounding::kNearest || modes.variant == kToIntegral)
    return nullptr;
  if (from == kF32 && to == kF64) return lanewise<cast<double, float>>;
  if (from == kF64 && to == kF32) return lanewise<cast<float, double>>;
  if (!from.is_integer()) return nullptr;
  if (from.bits == 64 && to.is_integer() && to.bits == 32) return lanewise<cast<uint32_t, uint64_t>>;
  if (from.bits == 64 || (to.is_integer() && to.bits < 32) || to.is_half()) return nullptr;
  return by_integer_type(from, [to](auto t) -> Handler {
    using From = decltype(t);
    if (to.is_float()) return by_width<cast<float, From>, cast<double, From>>(to);
    return by_width<cast<uint32_t, From>, cast<uint64_t, From>>(to);
  });
}

void decode_convert(Decoder& d) {
  Modes modes = modes_of(d.take_type());
  modes.source = d.take_type();
  const Type to = modes.type;
  const Type from = modes.source;
  const std::optional<uint8_t> integral = from.is_float() ? d.take_one_of({"rni", "rzi", "rmi", "rpi"}) : std::nullopt;
  modes.variant = integral ? kToIntegral : 0;
  modes.rounding = integral ? static_cast<Rounding>(*integral) : d.take_rounding().value_or(Rounding::kNearest);
  modes.flush = d.take("ftz");
  modes.saturate = d.take("sat");
  modes.relu = to.is_half() && from == kF32 && d.take("relu");
  if (to == kPred || from == kPred || from.paired || to.bits > 64 || from.bits > 64) return d.refuse();
  if (to.paired) return d.emit_scalar_as(from == kF32 ? floats_to_pair : nullptr, {to, from, from}, modes);

  d.expect_operands(2);
  const Operand a = d.loose_source(d.term(1), from);
  const Operand result = d.loose_destination(d.term(0), to);
  if (const Handler handler = native_conversion(modes)) {
    d.emit(handler, {result, a});
  } else if (from.is_float()) {
    d.emit_scalar(to.is_float() ? float_to_float : float_to_integer, {result, a}, modes);
  } else {
    d.emit_scalar(to.is_float() ? integer_to_float : integer_to_integer, {result, a}, modes);
  }
}

constexpr Opcode kOpcodes[] = {{"cvt", decode_convert}};

}  // namespace

Family convert_family() { return kOpcodes; }

}  // namespace tiller::emulator
