// NVRTC has the functions built in. This adds the constants, and the names in std.
#pragma once

// Not macros, because <cuda/std/cmath> defines these two without asking, which would draw a warning.
#ifndef INFINITY
constexpr float INFINITY = 1.0F / 0.0F;
#endif
#ifndef NAN
constexpr float NAN = -(0.0F / 0.0F);  // The quotient has its sign set.
#endif
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)

#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

// clang-format off
namespace std {
using ::abs; using ::isfinite; using ::isinf; using ::isnan; using ::signbit;
#define __TILLER_BOTH(__name) using ::__name; using ::__name##f;
__TILLER_BOTH(acos) __TILLER_BOTH(acosh) __TILLER_BOTH(asin) __TILLER_BOTH(asinh) __TILLER_BOTH(atan)
__TILLER_BOTH(atan2) __TILLER_BOTH(atanh) __TILLER_BOTH(cbrt) __TILLER_BOTH(ceil) __TILLER_BOTH(copysign)
__TILLER_BOTH(cos) __TILLER_BOTH(cosh) __TILLER_BOTH(erf) __TILLER_BOTH(erfc) __TILLER_BOTH(exp) __TILLER_BOTH(exp2)
__TILLER_BOTH(expm1) __TILLER_BOTH(fabs) __TILLER_BOTH(fdim) __TILLER_BOTH(floor) __TILLER_BOTH(fma) __TILLER_BOTH(fmax)
__TILLER_BOTH(fmin) __TILLER_BOTH(fmod) __TILLER_BOTH(frexp) __TILLER_BOTH(hypot) __TILLER_BOTH(ilogb)
__TILLER_BOTH(ldexp) __TILLER_BOTH(lgamma) __TILLER_BOTH(llrint) __TILLER_BOTH(llround) __TILLER_BOTH(log)
__TILLER_BOTH(log10) __TILLER_BOTH(log1p) __TILLER_BOTH(log2) __TILLER_BOTH(logb) __TILLER_BOTH(lrint)
__TILLER_BOTH(lround) __TILLER_BOTH(modf) __TILLER_BOTH(nan) __TILLER_BOTH(nearbyint) __TILLER_BOTH(nextafter)
__TILLER_BOTH(pow) __TILLER_BOTH(remainder) __TILLER_BOTH(remquo) __TILLER_BOTH(rint) __TILLER_BOTH(round)
__TILLER_BOTH(scalbln) __TILLER_BOTH(scalbn) __TILLER_BOTH(sin) __TILLER_BOTH(sinh) __TILLER_BOTH(sqrt)
__TILLER_BOTH(tan) __TILLER_BOTH(tanh) __TILLER_BOTH(tgamma) __TILLER_BOTH(trunc)
#undef __TILLER_BOTH
}
