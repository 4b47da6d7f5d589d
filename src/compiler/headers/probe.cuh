// Comes before every source, and lets a name expression spell out a kernel's parameters: the mangled name of
// __tiller_probe<decltype(__tiller_describe(kernel))> holds a word for each, which probe.cpp reads. The words form one
// flat pack, because mangling abbreviates a type that it has met before.
//
// The names are reserved ones, since the user's macros are in force here.
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1444  // long4 and its kind are deprecated.

// NVRTC names anonymous namespaces after the first external definition, and where there is none, after the process id.
__device__ void __tiller_anchor() {}

typedef unsigned long long __tiller_word;

struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;
namespace tiller {
struct Checks;
template <class, int>
struct Array;
}  // namespace tiller

// clang-format off

// The ElementType that ElementTraits gives on the host, as the size of what __tiller_type((T**)0) points to. These are
// overloads because specialising a class for each type would add a quarter to the time of a small compile.
#define __TILLER_BITS(__code, __bytes, __lanes) (__code << 8 | __bytes << 11 | __lanes << 16)
#define __TILLER_TYPE(__T, ...) __device__ char (*__tiller_type(__T**))[__TILLER_BITS(__VA_ARGS__)];

template <class __T> __device__ char (*__tiller_type(__T**))[__TILLER_BITS(3, 1, (sizeof(__T) < 65536 ? sizeof(__T) : 0))];
__device__ char (*__tiller_type(...))[__TILLER_BITS(3, 1, 0)];  // For an incomplete type, or a function.

#define __TILLER_FAMILY(__T, __stem, __code) \
  __TILLER_TYPE(__T, __code, sizeof(__T), 1) \
  __TILLER_TYPE(__stem##1, __code, sizeof(__T), 1) __TILLER_TYPE(__stem##2, __code, sizeof(__T), 2) \
  __TILLER_TYPE(__stem##3, __code, sizeof(__T), 3) __TILLER_TYPE(__stem##4, __code, sizeof(__T), 4)
#define __TILLER_WIDE(__stem, __code) __TILLER_TYPE(__stem##4_16a, __code, 8, 4) __TILLER_TYPE(__stem##4_32a, __code, 8, 4)

__TILLER_FAMILY(signed char, char, 0)   __TILLER_FAMILY(unsigned char, uchar, 1)
__TILLER_FAMILY(short, short, 0)        __TILLER_FAMILY(unsigned short, ushort, 1)
__TILLER_FAMILY(int, int, 0)            __TILLER_FAMILY(unsigned, uint, 1)
__TILLER_FAMILY(long, long, 0)          __TILLER_FAMILY(unsigned long, ulong, 1)
__TILLER_FAMILY(long long, longlong, 0) __TILLER_FAMILY(unsigned long long, ulonglong, 1)
__TILLER_FAMILY(float, float, 2)        __TILLER_FAMILY(double, double, 2)
__TILLER_TYPE(__int128, 0, 16, 1)       __TILLER_TYPE(unsigned __int128, 1, 16, 1)
__TILLER_TYPE(__half, 2, 2, 1)          __TILLER_TYPE(__half2, 2, 2, 2)
__TILLER_TYPE(__nv_bfloat16, 4, 2, 1)   __TILLER_TYPE(__nv_bfloat162, 4, 2, 2)
__TILLER_TYPE(char16_t, 1, 2, 1)        __TILLER_TYPE(char32_t, 1, 4, 1)
__TILLER_TYPE(char, 0, 1, 1)            __TILLER_TYPE(wchar_t, (wchar_t(-1) > wchar_t(0)), sizeof(wchar_t), 1)
__TILLER_TYPE(bool, 6, 1, 1)            __TILLER_TYPE(void, 3, 1, 0)
#ifdef __cpp_char8_t
__TILLER_TYPE(char8_t, 1, 1, 1)
#endif
#if __CUDACC_VER_MAJOR__ >= 13
__TILLER_WIDE(long, 0) __TILLER_WIDE(ulong, 1) __TILLER_WIDE(longlong, 0) __TILLER_WIDE(ulonglong, 1)
__TILLER_WIDE(double, 2)
#endif
#undef __TILLER_WIDE
#undef __TILLER_FAMILY
#undef __TILLER_TYPE
#undef __TILLER_BITS

#define __TILLER_IS(...) { static const __tiller_word __value = __VA_ARGS__; }

// Bit 3 says that it is const.
template <class __T, bool = __is_enum(__T)> struct __tiller_element __TILLER_IS(sizeof(*__tiller_type((__T**)0)));
template <class __T> struct __tiller_element<__T, true> : __tiller_element<__underlying_type(__T)> {};
template <class __T> struct __tiller_held : __tiller_element<__T> {};
template <class __T> struct __tiller_held<volatile __T> : __tiller_element<__T> {};
template <class __T> struct __tiller_held<const __T> __TILLER_IS(__tiller_element<__T>::__value | 8);
template <class __T> struct __tiller_held<const volatile __T> : __tiller_held<const __T> {};

// The low three bits are a ParameterKind, or 7 for a reference. Bits 4 to 7 are the rank.
template <class __T> struct __tiller_parameter
    __TILLER_IS(((__tiller_element<__T>::__value >> 8 & 7) == 3 ? 2 : 1) | __tiller_element<__T>::__value);
template <class __T> struct __tiller_parameter<__T*> __TILLER_IS(3 | __tiller_held<__T>::__value);
template <class __T, int __rank> struct __tiller_parameter<tiller::Array<__T, __rank>>
    __TILLER_IS(4 | __rank << 4 | __tiller_held<__T>::__value);
template <> struct __tiller_parameter<tiller::Checks> __TILLER_IS(5 | sizeof(*__tiller_type()));
template <class __T> struct __tiller_parameter<__T&> __TILLER_IS(7);
#undef __TILLER_IS

template <__tiller_word...> struct __tiller_words;
template <class... __T>
__device__ __tiller_words<(__tiller_parameter<__T>::__value | alignof(__T) << 32 | sizeof(__T) << 48)...>*
__tiller_describe(void (*)(__T...));
__device__ void* __tiller_describe(...);  // For a variable.
template <class> __device__ char __tiller_probe;
// clang-format on

#pragma nv_diagnostic pop
