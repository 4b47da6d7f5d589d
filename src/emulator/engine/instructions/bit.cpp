// Logic, shifts and bit fields.
#include <algorithm>
#include <bit>

#include "emulator/engine/instructions/families.hpp"
#include "emulator/engine/instructions/lanewise.hpp"

namespace tiller::emulator {
namespace {

// clang-format off
template <typename T> T both(T a, T b) { return a & b; }
template <typename T> T either(T a, T b) { return a | b; }
template <typename T> T differing(T a, T b) { return a ^ b; }
template <typename T> T complement(T a) { return ~a; }
// clang-format on

template <auto Operation>
const Instruction* combine_predicates(Warp& warp, const Instruction& in, Lanes lanes) {
  warp.set_predicate(in.operands[0], Operation(warp.predicate(in.operands[1]), warp.predicate(in.operands[2])), lanes);
  return in.next();
}

template <auto Narrow, auto Wide>
Handler logic_for(Type type) {
  return type == kPred ? Handler{combine_predicates<Narrow>} : by_width<Narrow, Wide>(type);
}

// Shifts by the width or more push every bit out.
template <typename T>
T shift_left(T a, uint32_t count) {
  return count < sizeof(T) * 8 ? a << count : 0;
}

template <typename T>
T shift_right(T a, uint32_t count) {
  constexpr uint32_t kLast = sizeof(T) * 8 - 1;
  return static_cast<T>(std::is_signed_v<T> || count <= kLast ? a >> std::min(count, kLast) : 0);
}

// Most shifts are by an immediate, and those vectorise on every processor.
template <typename T, auto Shift>
const Instruction* shift_by_constant(Warp& warp, const Instruction& in, Lanes lanes) {
  const Source<T> a(warp, in.operands[1]);
  const auto count = static_cast<uint32_t>(in.offset) % (sizeof(T) * 8);
  write_lanes(warp.values<Stored<T>>(in.operands[0]), lanes,
              [=](unsigned lane) { return to_bits(Shift(a[lane], static_cast<uint32_t>(count))); });
  return in.next();
}

enum FunnelFlags : uint8_t { kRight = 1, kClamps = 2 };

uint64_t funnel_shift(const Modes& modes, uint64_t a, uint64_t b, uint64_t c, uint64_t) {
  const uint64_t count = (modes.variant & kClamps) != 0 ? std::min<uint64_t>(c, 32) : c % 32;
  const uint64_t joined = b << 32 | a;
  return (modes.variant & kRight) != 0 ? joined >> count : (joined << count) >> 32;
}

uint64_t is_zero(const Modes& modes, uint64_t a, uint64_t, uint64_t, uint64_t) {
  return (a & low_bits(modes.type.bits)) == 0 ? 1 : 0;
}

uint64_t count_ones(const Modes&, uint64_t a, uint64_t, uint64_t, uint64_t) { return std::popcount(a); }

uint64_t count_leading_zeros(const Modes& modes, uint64_t a, uint64_t, uint64_t, uint64_t) {
  return std::countl_zero(a) - (64 - modes.type.bits);
}

uint64_t reverse(const Modes& modes, uint64_t a, uint64_t, uint64_t, uint64_t) {
  a = (a & 0x5555555555555555) << 1 | (a >> 1 & 0x5555555555555555);
  a = (a & 0x3333333333333333) << 2 | (a >> 2 & 0x3333333333333333);
  a = (a & 0x0f0f0f0f0f0f0f0f) << 4 | (a >> 4 & 0x0f0f0f0f0f0f0f0f);
  return __builtin_bswap64(a) >> (64 - modes.type.bits);
}

// The highest bit that is not a sign; with .shiftamt, its distance from the top.
uint64_t find_highest(const Modes& modes, uint64_t a, uint64_t, uint64_t, uint64_t) {
  if (value_of(a, modes.type) < 0) a = ~a & low_bits(modes.type.bits);
  if (a == 0) return UINT32_MAX;
  const int position = 63 - std::countl_zero(a);
  return modes.variant != 0 ? modes.type.bits - 1 - position : position;
}

uint64_t find_nth_set(const Modes&, uint64_t mask, uint64_t base, uint64_t offset, uint64_t) {
  const auto wanted = static_cast<int64_t>(extend(offset, 32, true));
  if (wanted == 0) return base < 32 && (mask >> base & 1) != 0 ? base : UINT32_MAX;
  int64_t remaining = std::abs(wanted);
  for (uint64_t position = base; position<32; position += wanted> 0 ? 1 : -1) {
    if ((mask >> position & 1) != 0 && --remaining == 0) return position;
  }
  return UINT32_MAX;
}

uint64_t extract_field(const Modes& modes, uint64_t a, uint64_t b, uint64_t c, uint64_t) {
  const unsigned start = b & 0xff;
  const unsigned length = c & 0xff;
  if (length == 0) return 0;
  const auto shifted = static_cast<uint64_t>(value_of(a, modes.type) >> std::min(start, 64U));
  return extend(shifted, std::min(length, 64U), modes.type.is_signed());
}

uint64_t insert_field(const Modes&, uint64_t field, uint64_t into, uint64_t c, uint64_t d) {
  const unsigned start = c & 0xff;
  if (start >= 64) return into;
  const uint64_t mask = low_bits(d & 0xff) << start;
  return (into & ~mask) | (field << start & mask);
}

unsigned field_limit(const Modes& modes, uint64_t value) {
  return static_cast<unsigned>(modes.variant == 0 ? std::min<uint64_t>(value, 32) : value % 32);
}

uint64_t make_mask(const Modes& modes, uint64_t start, uint64_t length, uint64_t, uint64_t) {
  return low_bits(field_limit(modes, length)) << field_limit(modes, start);
}

uint64_t extend_field(const Modes& modes, uint64_t a, uint64_t length, uint64_t, uint64_t) {
  const unsigned bits = field_limit(modes, length);
  return bits == 0 ? 0 : extend(a, bits, modes.type.is_signed());
}

uint64_t look_up_logic(const Modes&, uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
  uint64_t result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if ((table >> row & 1) != 0)
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

uint64_t permute_bytes(const Modes& modes, uint64_t a, uint64_t b, uint64_t c, uint64_t) {
  // The named modes are fixed selectors, chosen by c's low bits: f4e, b4e, rc8, ecl, ecr and rc16.
  constexpr uint16_t kSelectors[][4] = {{0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
                                        {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
                                        {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  const uint64_t selectors = modes.variant == 0 ? c : kSelectors[modes.variant - 1][c % 4];
  const uint64_t bytes = b << 32 | a;
  uint64_t result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const uint64_t selector = selectors >> (4 * i);
    const uint64_t byte = bytes >> (8 * (selector & 7)) & 0xff;
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * i);
  }
  return result;
}

template <Logic kLogic>
void decode_logic(Decoder& d) {
  const Type type = d.take_type();
  d.emit_as(logic_handler(kLogic, type), {type, type, type});
}

void decode_not(Decoder& d) {
  const Type type = d.take_type();
  if (type == kPred) {
    d.emit_as(copy_handler(type), {type, type}).operands[0].negated = true;
  } else {
    d.emit_as(by_width<complement<uint32_t>, complement<uint64_t>>(type), {type, type});
  }
}

void decode_shift(Decoder& d) {
  const Type type = d.take_type();
  const syntax::Term& count = d.term(2);
  const bool fixed = count.kind == syntax::Term::Kind::kInteger && count.value < type.bits;
  const bool left = d.statement().opcode == "shl";
  const Handler handler = by_integer_type(type, [=](auto t) {
    using T = decltype(t);
    using U = Stored<T>;
    if (left) return fixed ? vectorised<shift_by_constant<U, shift_left<U>>> : lanewise<shift_left<U>>;
    return fixed ? vectorised<shift_by_constant<T, shift_right<T>>> : lanewise<shift_right<T>>;
  });
  d.emit_as(handler, {type, type, kU32}).offset = static_cast<int64_t>(count.value);
}

Type take_word_type(Decoder& d) {
  const Type type = d.take_type();
  if (!type.is_integer() || type.bits < 32) d.refuse();
  return type.bits > 64 ? kU64 : type;
}

Type take_32_bit_type(Decoder& d) {
  const Type type = d.take_type();
  if (!type.is_integer() || type.bits != 32) d.refuse();
  return type;
}

void decode_funnel_shift(Decoder& d) {
  const unsigned flags = d.require_one_of({"l", "r"}) * kRight | d.require_one_of({"wrap", "clamp"}) * kClamps;
  d.emit_scalar_as(funnel_shift, {kU32, kU32, kU32, kU32}, modes_of(take_32_bit_type(d), flags));
}

void decode_cnot(Decoder& d) {
  const Type type = d.take_type();
  d.emit_scalar_as(type.is_integer() ? is_zero : nullptr, {type, type}, modes_of(type));
}

template <Scalar Count>
void decode_count(Decoder& d) {
  const Type type = take_word_type(d);
  d.emit_scalar_as(Count, {kU32, type}, modes_of(type, Count == find_highest && d.take("shiftamt") ? 1 : 0));
}

void decode_reverse(Decoder& d) {
  const Type type = take_word_type(d);
  d.emit_scalar_as(reverse, {type, type}, modes_of(type));
}

void decode_extract(Decoder& d) {
  const Type type = take_word_type(d);
  d.emit_scalar_as(extract_field, {type, type, kU32, kU32}, modes_of(type));
}

void decode_insert(Decoder& d) {
  const Type type = take_word_type(d);
  d.emit_scalar_as(insert_field, {type, type, type, kU32, kU32});
}

template <Scalar Operation>
void decode_clamped_or_wrapped(Decoder& d) {
  d.emit_scalar_as(Operation, {kU32, kU32, kU32}, modes_of(take_32_bit_type(d), d.require_one_of({"clamp", "wrap"})));
}

void decode_find_nth(Decoder& d) { d.emit_scalar_as(find_nth_set, {take_32_bit_type(d), kU32, kU32, kS32}); }

void decode_lop3(Decoder& d) { d.emit_scalar_as(look_up_logic, {take_32_bit_type(d), kU32, kU32, kU32, kU32}); }

void decode_permute(Decoder& d) {
  const std::optional<uint8_t> mode = d.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  d.emit_scalar_as(permute_bytes, {kU32, kU32, kU32, kU32}, modes_of(take_32_bit_type(d), mode ? *mode + 1 : 0));
}

constexpr Opcode kOpcodes[] = {
    {"and", decode_logic<Logic::kAnd>},
    {"or", decode_logic<Logic::kOr>},
    {"xor", decode_logic<Logic::kXor>},
    {"not", decode_not},
    {"cnot", decode_cnot},
    {"lop3", decode_lop3},
    {"shl", decode_shift},
    {"shr", decode_shift},
    {"shf", decode_funnel_shift},
    {"popc", decode_count<count_ones>},
    {"clz", decode_count<count_leading_zeros>},
    {"bfind", decode_count<find_highest>},
    {"fns", decode_find_nth},
    {"brev", decode_reverse},
    {"bfe", decode_extract},
    {"bfi", decode_insert},
    {"bmsk", decode_clamped_or_wrapped<make_mask>},
    {"szext", decode_clamped_or_wrapped<extend_field>},
    {"prmt", decode_permute},
};

}  // namespace

Family bit_family() { return kOpcodes; }

Handler logic_handler(Logic logic, Type type) {
  if (logic == Logic::kAnd) return logic_for<both<uint32_t>, both<uint64_t>>(type);
  if (logic == Logic::kOr) return logic_for<either<uint32_t>, either<uint64_t>>(type);
  return logic_for<differing<uint32_t>, differing<uint64_t>>(type);
}

}  // namespace tiller::emulator
