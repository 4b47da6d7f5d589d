// NVRTC has size_t, ptrdiff_t and NULL built in.
#pragma once

// Spelt as the toolkit spells it, which in CUDA 12 defines it without asking.
#ifndef offsetof
#define offsetof(type, member) (cuda::std::size_t)((char*)&(((type *)0)->member) - (char*)0)
#endif

namespace cuda { namespace std {} }
namespace std {
using ::ptrdiff_t;
using ::size_t;
typedef decltype(nullptr) nullptr_t;
}  // namespace std
