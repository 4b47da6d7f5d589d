// The part of the C library that NVRTC has built in, under its names in std. Also serves <stdio.h> and <string.h>.
#pragma once

// clang-format off
namespace std {
using ::size_t; using ::printf; using ::malloc; using ::free; using ::memcpy; using ::memset;
using ::abs; using ::labs; using ::llabs;
}
