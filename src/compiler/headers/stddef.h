// NVRTC has size_t, ptrdiff_t and NULL built in.
#pragma once

// clang-format off
namespace std { using ::ptrdiff_t; using ::size_t; typedef decltype(nullptr) nullptr_t; }

// Spelt exactly as <cuda/std/cstddef> spells it, which in CUDA 12 defines it without asking.
#ifndef offsetof
namespace cuda { namespace std { using ::size_t; } }
#define offsetof(type, member) (cuda::std::size_t)((char*)&(((type *)0)->member) - (char*)0)
#endif
