// Arithmetic on the bytes or half-words of a register: dot products, and the video instructions behind __vadd4 and its
// kind.
#include <algorithm>

#include "emulator/engine/instructions/families.hpp"
#include "emulator/engine/instructions/lanewise.hpp"

namespace tiller::emulator {
namespace {

int64_t part_of(uint64_t word, unsigned index, unsigned bits, Type type) {
  return static_cast<int64_t>(extend(word >> (index * bits), bits, type.is_signed()));
}

// a has `elements` parts. b always has bytes, and `variant` is the first of them to be used.
uint64_t dot_product(const Modes& modes, uint64_t a, uint64_t b, uint64_t c, uint64_t) {
  for (unsigned i = 0; i < modes.elements; ++i) {
    c += part_of(a, i, 32 / modes.elements, modes.type) * part_of(b, i + modes.variant, 8, modes.source);
  }
  return c;
}

enum Video : uint8_t { kAdd, kSubtract, kAverage, kDifference, kMinimum, kMaximum, kEq, kNe, kLt, kLe, kGt, kGe };
constexpr uint8_t kAccumulates = 0x10;
constexpr uint8_t kSignedResult = 0x20;

int64_t video_part(unsigned operation, int64_t a, int64_t b) {
  switch (operation) {
    case kAdd: return a + b;
    case kSubtract: return a - b;
    case kAverage: return (a + b + (a + b >= 0 ? 1 : 0)) >> 1;
    case kDifference: return std::abs(a - b);
    case kMinimum: return std::min(a, b);
    case kMaximum: return std::max(a, b);
    case kEq: return a == b ? 1 : 0;
    case kNe: return a != b ? 1 : 0;
    case kLt: return a < b ? 1 : 0;
    case kLe: return a <= b ? 1 : 0;
    case kGt: return a > b ? 1 : 0;
    default: return a >= b ? 1 : 0;
  }
}

uint64_t video(const Modes& modes, uint64_t a, uint64_t b, uint64_t c, uint64_t) {
  const auto bits = static_cast<uint8_t>(32 / modes.elements);
  const Type result_type = {(modes.variant & kSignedResult) != 0 ? Type::Kind::kSigned : Type::Kind::kUnsigned, bits};
  uint64_t merged = 0;
  for (unsigned i = 0; i < modes.elements; ++i) {
    uint64_t part = video_part(modes.variant & 0xf, part_of(a, i, bits, modes.type), part_of(b, i, bits, modes.source));
    if (modes.saturate) part = clamp_to(static_cast<int64_t>(part), result_type);
    c += part;
    merged |= (part & low_bits(bits)) << (i * bits);
  }
  return (modes.variant & kAccumulates) != 0 ? c : merged;
}

Modes take_operand_types(Decoder& d, unsigned elements) {
  Modes modes = modes_of(d.take_type());
  modes.source = d.take_type();
  modes.elements = static_cast<uint8_t>(elements);
  return modes;
}

void decode_dot_product(Decoder& d) {
  Modes modes = take_operand_types(d, d.statement().opcode == "dp4a" ? 4 : 2);
  if (modes.elements == 2) modes.variant = d.require_one_of({"lo", "hi"}) * 2;
  d.emit_scalar_as(dot_product, {kU32, kU32, kU32, kU32}, modes);
}

template <Video kOperation>
void decode_video(Decoder& d) {
  const bool compares = kOperation == kEq;
  const bool signed_result = !compares && d.take_type().is_signed();
  Modes modes = take_operand_types(d, d.statement().opcode.ends_with('4') ? 4 : 2);
  const unsigned operation = kOperation + (compares ? d.require_one_of({"eq", "ne", "lt", "le", "gt", "ge"}) : 0);
  modes.variant =
      static_cast<uint8_t>(operation | (d.take("add") ? kAccumulates : 0) | (signed_result ? kSignedResult : 0));
  modes.saturate = d.take("sat");
  d.emit_scalar_as(video, {kU32, kU32, kU32, kU32}, modes);
}

constexpr Opcode kOpcodes[] = {
    {"dp4a", decode_dot_product},
    {"dp2a", decode_dot_product},
    {"vadd2", decode_video<kAdd>},
    {"vadd4", decode_video<kAdd>},
    {"vsub2", decode_video<kSubtract>},
    {"vsub4", decode_video<kSubtract>},
    {"vavrg2", decode_video<kAverage>},
    {"vavrg4", decode_video<kAverage>},
    {"vabsdiff2", decode_video<kDifference>},
    {"vabsdiff4", decode_video<kDifference>},
    {"vmin2", decode_video<kMinimum>},
    {"vmin4", decode_video<kMinimum>},
    {"vmax2", decode_video<kMaximum>},
    {"vmax4", decode_video<kMaximum>},
    {"vset2", decode_video<kEq>},
    {"vset4", decode_video<kEq>},
};

}  // namespace

Family packed_family() { return kOpcodes; }

}  // namespace tiller::emulator
