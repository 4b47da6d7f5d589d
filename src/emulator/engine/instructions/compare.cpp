// Comparison and selection.
#include <cmath>
#include <limits>

#include "emulator/engine/instructions/families.hpp"
#include "emulator/engine/instructions/lanewise.hpp"

namespace tiller::emulator {
namespace {

// clang-format off
template <typename T> bool equal(T a, T b) { return a == b; }
template <typename T> bool less(T a, T b) { return a < b; }
template <typename T> bool less_or_equal(T a, T b) { return a <= b; }
template <typename T> bool less_or_greater(T a, T b) { return std::islessgreater(a, b); }
template <typename T> bool unordered(T a, T b) { return std::isunordered(a, b); }
template <typename T> T select(T a, T b, bool first) { return first ? a : b; }
// clang-format on

// Every comparison is one of five relations, perhaps with its operands swapped or its result negated.
enum class Relation : uint8_t { kEqual, kLess, kLessOrEqual, kLessOrGreater, kUnordered };

struct Comparison {
  Relation relation;
  bool swapped = false;
  bool negated = false;
};

Comparison take_comparison(Decoder& d, Type type) {
  using enum Relation;
  if (type.is_float()) {
    constexpr Comparison kFloat[] = {{kEqual},
                                     {kLessOrGreater},
                                     {kLess},
                                     {kLessOrEqual},
                                     {kLess, true},
                                     {kLessOrEqual, true},
                                     {kLessOrGreater, false, true},
                                     {kEqual, false, true},
                                     {kLessOrEqual, true, true},
                                     {kLess, true, true},
                                     {kLessOrEqual, false, true},
                                     {kLess, false, true},
                                     {kUnordered, false, true},
                                     {kUnordered}};
    return kFloat[d.require_one_of(
        {"eq", "ne", "lt", "le", "gt", "ge", "equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"})];
  }
  constexpr Comparison kInteger[] = {{kLess},  {kLess, true, true},  {kLess, true}, {kLess, false, true},
                                     {kEqual}, {kEqual, false, true}};
  if (const auto choice = type.is_signed() ? std::nullopt : d.take_one_of({"lo", "ls", "hi", "hs"}))
    return kInteger[*choice];
  return kInteger[d.require_one_of({"lt", "le", "gt", "ge", "eq", "ne"})];
}

template <typename T>
constexpr Handler kFloatRelations[] = {lanewise<equal<T>>, lanewise<less<T>>, lanewise<less_or_equal<T>>,
                                       lanewise<less_or_greater<T>>, lanewise<unordered<T>>};

Handler handler_for(Relation relation, Type type) {
  if (type.is_float())
    return (type == kF64 ? kFloatRelations<double> : kFloatRelations<float>)[static_cast<size_t>(relation)];
  return by_integer_type(type, [relation](auto t) {
    using T = decltype(t);
    return relation == Relation::kLess ? lanewise<less<T>> : lanewise<equal<std::make_unsigned_t<T>>>;
  });
}

// The part of a register that starts at bit `variant`, as an f32.
uint64_t as_single(const Modes& modes, uint64_t a, uint64_t, uint64_t, uint64_t) {
  const uint64_t bits = a >> modes.variant & low_bits(modes.type.bits);
  return to_bits(static_cast<float>(to_double(modes.flush ? flush_subnormal(bits, modes.type) : bits, modes.type)));
}

Operand comparable(Decoder& d, Operand operand, Type type, bool flush, unsigned part) {
  if (!type.is_half() && !flush) return operand;
  Modes modes = modes_of(type.element(), part * 16);
  modes.flush = flush;
  const Operand single = d.temporary(kF32);
  d.emit_scalar(as_single, {written(single), operand}, modes);
  return single;
}

// What setp and set share: a comparison of operands 1 and 2, which may be combined with the predicate in operand 3.
class Test {
 public:
  Test(Decoder& d, Type type)
      : d_(d),
        type_(type),
        comparison_(take_comparison(d, type)),
        flush_(type.is_float() && type != kF64 && d.take("ftz")),
        logic_(d.take_one_of({"and", "or", "xor"})) {
    d.expect_operands(logic_ ? 4 : 3);
  }

  // `part` chooses a half of a pair.
  void emit(Operand to, unsigned part = 0, bool negated = false) {
    Operand a = comparable(d_, d_.source(1, type_), type_, flush_, part);
    Operand b = comparable(d_, d_.source(2, type_), type_, flush_, part);
    if (comparison_.swapped) std::swap(a, b);
    const Operand bare = logic_ ? d_.temporary(kPred) : to;
    d_.emit(handler_for(comparison_.relation, type_),
            {written(negated != comparison_.negated ? negation_of(bare) : bare), a, b});
    if (logic_) d_.emit(logic_handler(static_cast<Logic>(*logic_), kPred), {written(to), bare, d_.source(3, kPred)});
  }

 private:
  Decoder& d_;
  Type type_;
  Comparison comparison_;
  bool flush_;
  std::optional<uint8_t> logic_;
};

const Instruction* copy_two_predicates(Warp& warp, const Instruction& in, Lanes lanes) {
  warp.set_predicate(in.operands[0], warp.predicate(in.operands[2]), lanes);
  warp.set_predicate(in.operands[1], warp.predicate(in.operands[3]), lanes);
  return in.next();
}

void decode_setp(Decoder& d) {
  const Type type = d.take_type();
  Test test(d, type);
  if (d.term(0).kind != syntax::Term::Kind::kPair) return test.emit(d.destination(0, kPred));

  // Either destination may also be the guard or a source, so both are written last.
  const Operand first = d.temporary(kPred);
  const Operand second = d.temporary(kPred);
  test.emit(first);
  test.emit(second, type.paired ? 1 : 0, !type.paired);
  const auto [p, q] = d.destination_pair(kPred);
  d.emit(copy_two_predicates, {p, q, first, second});
}

void decode_set(Decoder& d) {
  const Type result = d.take_type();
  const Type type = d.take_type();
  Test test(d, type);
  const uint64_t truth = result.is_float() ? from_double(1, result.element()) : low_bits(type.paired ? 16 : 32);
  const auto emit_part = [&](Operand to, unsigned part) {
    const Operand holds = d.temporary(kPred);
    test.emit(holds, part);
    d.emit(select_handler(kU32), {written(to), d.constant(truth << (16 * part), kU32), d.constant(0, kU32), holds});
  };
  if (!type.paired) return emit_part(d.destination(0, kU32), 0);
  const Operand low = d.temporary(kU32);
  const Operand high = d.temporary(kU32);
  emit_part(low, 0);
  emit_part(high, 1);
  d.emit(logic_handler(Logic::kOr, kU32), {d.destination(0, kU32), low, high});
}

void decode_selp(Decoder& d) {
  const Type type = d.take_type();
  d.emit_as(select_handler(type), {type, type, type, kPred});
}

void decode_slct(Decoder& d) {
  const Type type = d.take_type();
  const Type chooser = d.take_type();
  d.expect_operands(4);
  const Operand c = comparable(d, d.source(3, chooser), chooser, chooser == kF32 && d.take("ftz"), 0);
  const Operand first = d.temporary(kPred);
  if (chooser == kF32) {
    d.emit(lanewise<less_or_equal<float>>, {written(first), d.constant(0, kF32), c});
  } else {
    d.emit(chooser == kS32 ? lanewise<less<int32_t>> : nullptr, {written(negation_of(first)), c, d.constant(0, kS32)});
  }
  d.emit(select_handler(type), {d.destination(0, type), d.source(1, type), d.source(2, type), first});
}

enum FloatClass : uint8_t { kNormalOrZero = 1, kSubnormal = 2, kInfinite = 4, kNan = 8 };

template <typename T>
bool is_in_class(T value, uint32_t classes) {
  const int kind = std::fpclassify(value);
  return (classes & (kind == FP_NAN         ? kNan
                     : kind == FP_INFINITE  ? kInfinite
                     : kind == FP_SUBNORMAL ? kSubnormal
                                            : kNormalOrZero)) != 0;
}

void decode_testp(Decoder& d) {
  constexpr unsigned kClasses[] = {
      kNormalOrZero | kSubnormal, kInfinite, kNormalOrZero | kSubnormal | kInfinite, kNan, kNormalOrZero, kSubnormal};
  const unsigned classes =
      kClasses[d.require_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"})];
  const Type type = d.take_type();
  d.expect_operands(2);
  d.emit(type == kF32 || type == kF64 ? by_width<is_in_class<float>, is_in_class<double>>(type) : nullptr,
         {d.destination(0, kPred), d.source(1, type), d.constant(classes, kU32)});
}

constexpr Opcode kOpcodes[] = {
    {"setp", decode_setp}, {"set", decode_set}, {"selp", decode_selp}, {"slct", decode_slct}, {"testp", decode_testp},
};

}  // namespace

Family compare_family() { return kOpcodes; }

Handler select_handler(Type type) { return by_width<select<uint32_t>, select<uint64_t>>(type); }

}  // namespace tiller::emulator
