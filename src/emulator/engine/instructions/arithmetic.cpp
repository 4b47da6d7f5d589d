// Integer arithmetic.
#include <algorithm>

#include "emulator/engine/instructions/families.hpp"
#include "emulator/engine/instructions/lanewise.hpp"

namespace tiller::emulator {
namespace {

template <typename T>
using Doubled = std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 2, int32_t, int64_t>,
                                   std::conditional_t<sizeof(T) == 2, uint32_t, uint64_t>>;

// clang-format off
template <typename T> T add(T a, T b) { return a + b; }
template <typename T> T subtract(T a, T b) { return a - b; }
template <typename T> T negate(T a) { return -a; }
template <typename T> T multiply(T a, T b) { return a * b; }
template <typename T> T multiply_add(T a, T b, T c) { return a * b + c; }
template <typename T> Doubled<T> multiply_wide(T a, T b) { return Doubled<T>{a} * b; }
template <typename T> T minimum(T a, T b) { return std::min(a, b); }
template <typename T> T maximum(T a, T b) { return std::max(a, b); }
template <typename T> Stored<T> absolute(T a) { return a > 0 ? to_bits(a) : -to_bits(a); }
// clang-format on

enum Part : uint8_t { kLow, kHigh, kWide };

uint64_t product(Type type, unsigned part, uint64_t a, uint64_t b) {
  const Uint128 whole = static_cast<Uint128>(value_of(a, type)) * static_cast<Uint128>(value_of(b, type));
  return static_cast<uint64_t>(part == kHigh ? whole >> type.bits : whole);
}

uint64_t add_to_product(const Modes& modes, uint64_t product, uint64_t c) {
  return modes.saturate ? clamp_to(value_of(product, kS32) + value_of(c, kS32), kS32) : product + c;
}

uint64_t multiply_add_any(const Modes& modes, uint64_t a, uint64_t b, uint64_t c, uint64_t) {
  return add_to_product(modes, product(modes.type, modes.variant, a, b), c);
}

uint64_t multiply_add_24(const Modes& modes, uint64_t a, uint64_t b, uint64_t c, uint64_t) {
  const uint64_t whole = extend(a, 24, modes.type.is_signed()) * extend(b, 24, modes.type.is_signed());
  return add_to_product(modes, modes.variant == kHigh ? whole >> 16 : whole, c);
}

uint64_t add_saturating(const Modes& modes, uint64_t a, uint64_t b, uint64_t, uint64_t) {
  return clamp_to(value_of(a, kS32) + (modes.variant != 0 ? -value_of(b, kS32) : value_of(b, kS32)), kS32);
}

uint64_t add_absolute_difference(const Modes& modes, uint64_t a, uint64_t b, uint64_t c, uint64_t) {
  return c + (value_of(a, modes.type) < value_of(b, modes.type) ? b - a : a - b);
}

// Dividing by zero is no error, and its result is unspecified. All ones is easy to notice.
template <typename T, bool kRemainder>
T divide(T a, T b) {
  if (b == 0) return static_cast<T>(-1);
  if (std::is_signed_v<T> && b == static_cast<T>(-1)) return kRemainder ? 0 : static_cast<T>(-to_bits(a));
  return static_cast<T>(kRemainder ? a % b : a / b);
}

enum CarryFlags : uint8_t { kCarryIn = 1, kCarryOut = 2, kSubtracts = 4 };

// A subtraction adds the complement, so afterwards the flag means "no borrow". NVIDIA's own 128-bit division reads it
// so.
const Instruction* add_with_carry(Warp& warp, const Instruction& in, Lanes lanes) {
  const unsigned flags = in.modes.variant;
  const uint64_t mask = low_bits(in.modes.type.bits);
  const bool subtracts = (flags & kSubtracts) != 0;
  const Lanes carries_in = (flags & kCarryIn) != 0 ? warp.predicate(kCarry) : subtracts ? kAllLanes : 0;
  Lanes carries_out = 0;
  for (const unsigned lane : Each{lanes}) {
    const uint64_t b = warp.get(in.operands[2], lane);
    const Uint128 sum =
        Uint128{warp.get(in.operands[1], lane)} + ((subtracts ? ~b : b) & mask) + (carries_in >> lane & 1);
    warp.set(in.operands[0], lane, static_cast<uint64_t>(sum));
    if (sum > mask) carries_out |= lane_bit(lane);
  }
  if ((flags & kCarryOut) != 0) warp.set_predicate(kCarry, carries_out, lanes);
  return in.next();
}

unsigned take_carry_flags(Decoder& d) {
  return (d.statement().opcode.ends_with('c') ? kCarryIn : 0) | (d.take("cc") ? kCarryOut : 0);
}

Type take_integer_type(Decoder& d) {
  const Type type = d.take_type();
  if (!type.is_integer() || type.bits < 16) d.refuse();
  return type;
}

void decode_add_or_subtract(Decoder& d) {
  const Type type = take_integer_type(d);
  const bool subtracts = d.statement().opcode.starts_with("sub");
  if (const unsigned flags = take_carry_flags(d); flags != 0) {
    d.emit_as(add_with_carry, {type, type, type}, modes_of(type, flags | (subtracts ? kSubtracts : 0)));
  } else if (type == kS32 && d.take("sat")) {
    d.emit_scalar_as(add_saturating, {type, type, type}, modes_of(type, subtracts ? 1 : 0));
  } else {
    d.emit_as(subtracts ? by_width<subtract<uint32_t>, subtract<uint64_t>>(type)
                        : by_width<add<uint32_t>, add<uint64_t>>(type),
              {type, type, type});
  }
}

Handler wide_multiplier(Type type) {
  if (type.bits == 64) return nullptr;
  return by_integer_type(type, [](auto t) -> Handler { return lanewise<multiply_wide<decltype(t)>>; });
}

// mul, mad, madc, mul24 and mad24.
void decode_multiply(Decoder& d) {
  const bool adds = d.statement().opcode.starts_with("mad");
  const bool has_24_bits = d.statement().opcode.ends_with("24");
  const Type type = take_integer_type(d);
  Modes modes = modes_of(type, d.require_one_of({"lo", "hi", "wide"}));
  modes.saturate = adds && type == kS32 && modes.variant == kHigh && d.take("sat");
  const unsigned carry_flags = adds ? take_carry_flags(d) : 0;
  const Type result = modes.variant == kWide ? Type{type.kind, static_cast<uint8_t>(type.bits * 2)} : type;

  d.expect_operands(adds ? 4 : 3);
  const Operand to = d.destination(0, result);
  const Operand a = d.source(1, type);
  const Operand b = d.source(2, type);
  const Operand c = adds ? d.source(3, result) : d.constant(0, result);
  if (has_24_bits) {
    d.emit_scalar(multiply_add_24, {to, a, b, c}, modes);
  } else if (carry_flags != 0) {
    const Operand part = d.temporary(result);
    d.emit_scalar(multiply_add_any, {written(part), a, b, d.constant(0, result)}, modes);
    d.emit(add_with_carry, {to, part, c}, modes_of(type, carry_flags));
  } else if (modes.variant == kLow) {
    d.emit(adds ? by_width<multiply_add<uint32_t>, multiply_add<uint64_t>>(type)
                : by_width<multiply<uint32_t>, multiply<uint64_t>>(type),
           {to, a, b, c});
  } else if (modes.variant == kWide && !adds) {
    d.emit(wide_multiplier(type), {to, a, b});
  } else {
    d.emit_scalar(multiply_add_any, {to, a, b, c}, modes);
  }
}

template <bool kRemainder>
void decode_divide(Decoder& d) {
  const Type type = take_integer_type(d);
  d.emit_as(by_integer_type(type, [](auto t) -> Handler { return lanewise<divide<decltype(t), kRemainder>>; }),
            {type, type, type});
}

void decode_extreme(Decoder& d) {
  const Type type = take_integer_type(d);
  const bool least = d.statement().opcode == "min";
  const Handler handler = by_integer_type(
      type, [least](auto t) { return least ? lanewise<minimum<decltype(t)>> : lanewise<maximum<decltype(t)>>; });
  d.emit_as(handler, {type, type, type});
  if (type == kS32 && d.take("relu")) {
    d.emit(lanewise<maximum<int32_t>>, {d.destination(0, type), d.source(0, type), d.constant(0, type)});
  }
}

void decode_negate(Decoder& d) {
  const Type type = take_integer_type(d);
  d.emit_as(by_width<negate<uint32_t>, negate<uint64_t>>(type), {type, type});
}

void decode_absolute(Decoder& d) {
  const Type type = take_integer_type(d);
  d.emit_as(by_integer_type(type, [](auto t) -> Handler { return lanewise<absolute<decltype(t)>>; }), {type, type});
}

void decode_sad(Decoder& d) {
  const Type type = take_integer_type(d);
  d.emit_scalar_as(add_absolute_difference, {type, type, type, type}, modes_of(type));
}

template <Decode DecodeInteger>
void either(Decoder& d) {
  d.peek_type().is_float() ? decode_float_arithmetic(d) : DecodeInteger(d);
}

constexpr Opcode kOpcodes[] = {
    {"add", either<decode_add_or_subtract>},
    {"sub", either<decode_add_or_subtract>},
    {"addc", decode_add_or_subtract},
    {"subc", decode_add_or_subtract},
    {"mul", either<decode_multiply>},
    {"mad", either<decode_multiply>},
    {"madc", decode_multiply},
    {"mul24", decode_multiply},
    {"mad24", decode_multiply},
    {"div", either<decode_divide<false>>},
    {"rem", decode_divide<true>},
    {"min", either<decode_extreme>},
    {"max", either<decode_extreme>},
    {"neg", either<decode_negate>},
    {"abs", either<decode_absolute>},
    {"sad", decode_sad},
};

}  // namespace

Family arithmetic_family() { return kOpcodes; }

}  // namespace tiller::emulator
