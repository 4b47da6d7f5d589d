// Lets tiller::check take cuSOLVER's statuses. Compiles as C++17.
#pragma once

#include <cusolverDn.h>

#include "tiller/detail/library_status.hpp"

template <>
struct tiller::StatusTraits<cusolverStatus_t> : tiller::detail::LibraryStatus<cusolverStatus_t> {
  static constexpr const char* kDomain = "cusolver";
  static const char* name(cusolverStatus_t status) { return detail::cusolver_name(status); }
};
