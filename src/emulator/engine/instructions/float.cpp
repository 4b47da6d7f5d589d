// Floating-point arithmetic. The host does f32 and f64; 16-bit formats are computed in f64 and rounded once.
//
// Approximate instructions give the host's result, which is at least as accurate as a GPU's.
#include <array>
#include <cfenv>
#include <cmath>
#include <limits>

#include "emulator/engine/instructions/families.hpp"
#include "emulator/engine/instructions/lanewise.hpp"

namespace tiller::emulator {
namespace {

// clang-format off
template <typename T> T add(T a, T b) { return a + b; }
template <typename T> T subtract(T a, T b) { return a - b; }
template <typename T> T multiply(T a, T b) { return a * b; }
template <typename T> T fused(T a, T b, T c) { return std::fma(a, b, c); }
template <typename T> T divide(T a, T b) { return a / b; }
template <typename T> T negate(T a) { return -a; }
template <typename T> T absolute(T a) { return std::fabs(a); }
template <typename T> T reciprocal(T a) { return 1 / a; }
template <typename T> T root(T a) { return std::sqrt(a); }
template <typename T> T reciprocal_root(T a) { return static_cast<T>(1 / std::sqrt(double{a})); }
template <typename T> T sine(T a) { return std::sin(a); }
template <typename T> T cosine(T a) { return std::cos(a); }
template <typename T> T power_of_two(T a) { return std::exp2(a); }
template <typename T> T logarithm(T a) { return std::log2(a); }
template <typename T> T hyperbolic_tangent(T a) { return std::tanh(a); }
template <typename T> T copy_sign(T sign, T magnitude) { return std::copysign(magnitude, sign); }
// clang-format on

// A NaN loses to a number, and -0 is less than +0.
template <typename T>
T minimum(T a, T b) {
  return a == b ? from_bits<T>(to_bits(a) | to_bits(b)) : a < b || std::isnan(b) ? a : b;
}

template <typename T>
T maximum(T a, T b) {
  return a == b ? from_bits<T>(to_bits(a) & to_bits(b)) : a > b || std::isnan(b) ? a : b;
}

template <typename T, auto Extreme>
T extreme_or_nan(T a, T b) {
  return std::isunordered(a, b) ? a + b : Extreme(a, b);
}

// div.approx multiplies by a reciprocal, which is flushed to zero when the divisor is huge.
template <typename T>
T divide_quickly(T a, T b) {
  return std::fabs(b) > T{0x1p126F} ? a * std::copysign(T{0}, b) : a / b;
}

// Rounds to odd, so that rounding again to 16 bits is as good as rounding once. The product is exact.
double fused_for_half(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double taken = sum - product;
  const double error = (product - (sum - taken)) + (c - taken);
  if (error == 0 || !std::isfinite(sum) || to_bits(sum) % 2 == 1) return sum;
  return std::nextafter(sum, error * std::numeric_limits<double>::infinity());
}

// Every f32 operation gives the same NaN. An f64 operation passes on its operand's.
float canonical(float value) { return std::isnan(value) ? from_bits<float>(0x7fffffff) : value; }
double canonical(double value) { return value; }

template <typename T>
T without_subnormal(T value) {
  return std::fabs(value) < std::numeric_limits<T>::min() ? std::copysign(T{0}, value) : value;
}

template <auto Operation, typename = decltype(+Operation)>
struct Forms;

template <auto Operation, typename T, typename... Arguments>
struct Forms<Operation, T (*)(Arguments...)> {
  static constexpr size_t kArity = sizeof...(Arguments);

  static T plain(Arguments... arguments) { return canonical(Operation(arguments...)); }

  static T flushing(Arguments... arguments) { return without_subnormal(plain(without_subnormal(arguments)...)); }

  static T call(T a, T b, T c) {
    if constexpr (kArity == 1) {
      return plain(a);
    } else if constexpr (kArity == 2) {
      return plain(a, b);
    } else {
      return plain(a, b, c);
    }
  }

  static uint64_t modified(const Modes& modes, uint64_t a, uint64_t b, uint64_t c, uint64_t) {
    const auto flushed = [&](T value) { return modes.flush ? without_subnormal(value) : value; };
    const T result = flushed(call(flushed(from_bits<T>(a)), flushed(from_bits<T>(b)), flushed(from_bits<T>(c))));
    return to_bits(modes.saturate ? saturate(result) : result);
  }

  static uint64_t half(const Modes& modes, uint64_t a, uint64_t b, uint64_t c, uint64_t) {
    const Type format = modes.type.element();
    const auto flushed = [&](uint64_t bits) { return modes.flush ? flush_subnormal(bits, format) : bits; };
    uint64_t results = 0;
    for (unsigned shift = 0; shift < modes.type.bits; shift += 16) {
      const auto part = [&](uint64_t bits) { return to_double(flushed(bits >> shift & 0xffff), format); };
      double result = call(part(a), part(b), part(c));
      if (modes.saturate) result = saturate(result);
      if (modes.relu && result <= 0) result = 0;
      results |= flushed(from_double(result, format)) << shift;
    }
    return results;
  }
};

// The compiler cannot move arithmetic out from between these two calls, since it reaches it only through a pointer.
const Instruction* each_lane_rounded(Warp& warp, const Instruction& in, Lanes lanes) {
  constexpr int kHostModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kHostModes[static_cast<size_t>(in.modes.rounding)]);
  each_lane(warp, in, lanes);
  std::fesetround(FE_TONEAREST);
  return in.next();
}

// All the ways to run one operation.
struct Operation {
  size_t arity;
  Handler plain_single;
  Handler plain_double;
  Handler flushing_single;  // Fast maths makes every operation this.
  Scalar modified_single;
  Scalar modified_double;
  Scalar half;
};

template <auto Single, auto Double, auto Half = Double>
constexpr Operation kOperation = {Forms<Single>::kArity,
                                  lanewise<Forms<Single>::plain>,
                                  lanewise<Forms<Double>::plain>,
                                  lanewise<Forms<Single>::flushing>,
                                  Forms<Single>::modified,
                                  Forms<Double>::modified,
                                  Forms<Half>::half};

void emit(Decoder& d, const Operation& operation) {
  Modes modes = modes_of(d.take_type());
  const Type type = modes.type;
  modes.rounding = d.take_rounding().value_or(Rounding::kNearest);
  modes.flush = d.take("ftz");
  modes.saturate = d.take("sat");
  modes.relu = type.is_half() && d.take("relu");
  const bool directed = modes.rounding != Rounding::kNearest;
  if (!type.is_float() || (directed && type.is_half())) return d.refuse();

  Handler handler = type == kF32 ? operation.plain_single : operation.plain_double;
  if (modes.flush) handler = type == kF32 ? operation.flushing_single : each_lane;
  if (modes.saturate || type.is_half()) handler = each_lane;
  if (directed) handler = each_lane_rounded;
  const std::array types = {type, type, type, type};
  d.emit_as(handler, std::span(types).first(operation.arity + 1), modes).scalar = type.is_half() ? operation.half
                                                                                  : type == kF32
                                                                                      ? operation.modified_single
                                                                                      : operation.modified_double;
}

void decode_fused(Decoder& d) { emit(d, kOperation<fused<float>, fused<double>, fused_for_half>); }

void decode_divide(Decoder& d) {
  d.take("full");
  emit(d, d.take("approx") ? kOperation<divide_quickly<float>, divide<double>>
                           : kOperation<divide<float>, divide<double>>);
}

template <auto Single, auto Double>
void decode_extreme(Decoder& d) {
  if (d.operand_count() == 4) d.refuse("with three sources");
  emit(d, d.take("NaN") ? kOperation<extreme_or_nan<float, Single>, extreme_or_nan<double, Double>>
                        : kOperation<Single, Double>);
}

template <auto Single, auto Double>
void decode_function(Decoder& d) {
  d.take("approx");
  emit(d, kOperation<Single, Double>);
}

void decode_copy_sign(Decoder& d) {
  const Type type = d.take_type();
  d.emit_as(type.bits >= 32 ? by_width<copy_sign<float>, copy_sign<double>>(type) : nullptr, {type, type, type});
}

constexpr Opcode kOpcodes[] = {
    {"fma", decode_fused},
    {"rcp", decode_function<reciprocal<float>, reciprocal<double>>},
    {"sqrt", decode_function<root<float>, root<double>>},
    {"rsqrt", decode_function<reciprocal_root<float>, reciprocal_root<double>>},
    {"sin", decode_function<sine<float>, sine<double>>},
    {"cos", decode_function<cosine<float>, cosine<double>>},
    {"ex2", decode_function<power_of_two<float>, power_of_two<double>>},
    {"lg2", decode_function<logarithm<float>, logarithm<double>>},
    {"tanh", decode_function<hyperbolic_tangent<float>, hyperbolic_tangent<double>>},
    {"copysign", decode_copy_sign},
};

}  // namespace

Family float_family() { return kOpcodes; }

void decode_float_arithmetic(Decoder& d) {
  const std::string_view opcode = d.statement().opcode;
  if (opcode == "add") return emit(d, kOperation<add<float>, add<double>>);
  if (opcode == "sub") return emit(d, kOperation<subtract<float>, subtract<double>>);
  if (opcode == "mul") return emit(d, kOperation<multiply<float>, multiply<double>>);
  if (opcode == "mad") return decode_fused(d);
  if (opcode == "div") return decode_divide(d);
  if (opcode == "min") return decode_extreme<minimum<float>, minimum<double>>(d);
  if (opcode == "max") return decode_extreme<maximum<float>, maximum<double>>(d);
  if (opcode == "neg") return emit(d, kOperation<negate<float>, negate<double>>);
  emit(d, kOperation<absolute<float>, absolute<double>>);
}

}  // namespace tiller::emulator
