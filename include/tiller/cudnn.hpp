// Lets tiller::check take cuDNN's statuses. Compiles as C++17.
#pragma once

#include <cudnn.h>

#include "tiller/detail/library_status.hpp"

template <>
struct tiller::StatusTraits<cudnnStatus_t> : tiller::detail::LibraryStatus<cudnnStatus_t> {
  static constexpr const char* kDomain = "cudnn";
  static const char* name(cudnnStatus_t status) { return cudnnGetErrorString(status); }
};
