// Lets tiller::check take cuFFT's statuses. Compiles as C++17.
#pragma once

#include <cufft.h>

#include "tiller/detail/library_status.hpp"

template <>
struct tiller::StatusTraits<cufftResult> : tiller::detail::LibraryStatus<cufftResult> {
  static constexpr const char* kDomain = "cufft";
  static const char* name(cufftResult status) { return detail::cufft_name(status); }
};
