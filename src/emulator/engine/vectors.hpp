// Lets a loop over lanes use the widest vectors that the processor has.
//
// Baseline x86-64 has narrow vectors and no fused multiply-add, so there a function is compiled twice. Other processors
// need nothing.
#pragma once

namespace tiller::emulator {

template <auto Function, typename = decltype(+Function)>
struct Vectorised;

template <auto Function, typename Result, typename... Arguments>
struct Vectorised<Function, Result (*)(Arguments...)> {
#if defined(__x86_64__)
  [[gnu::noinline]] static Result baseline(Arguments... arguments) { return Function(arguments...); }
  [[gnu::target("avx2,fma,bmi"), gnu::flatten]] static Result wide(Arguments... arguments) {
    return Function(arguments...);
  }

  static Result call(Arguments... arguments) {
    const bool is_wide =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi");
    return is_wide ? wide(arguments...) : baseline(arguments...);
  }
#else
  static Result call(Arguments... arguments) { return Function(arguments...); }
#endif
};

// A function that does what `Function` does.
template <auto Function>
constexpr auto vectorised = Vectorised<Function>::call;

}  // namespace tiller::emulator
