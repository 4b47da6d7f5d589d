// Lets tiller::check take cuRAND's statuses. Compiles as C++17.
#pragma once

#include <curand.h>

#include "tiller/detail/library_status.hpp"

template <>
struct tiller::StatusTraits<curandStatus_t> : tiller::detail::LibraryStatus<curandStatus_t> {
  static constexpr const char* kDomain = "curand";
  static const char* name(curandStatus_t status) { return detail::curand_name(status); }
};
