// Lets tiller::check take NCCL's statuses. Compiles as C++17.
#pragma once

#include <nccl.h>

#include "tiller/detail/library_status.hpp"

template <>
struct tiller::StatusTraits<ncclResult_t> : tiller::detail::LibraryStatus<ncclResult_t> {
  static constexpr const char* kDomain = "nccl";
  static const char* name(ncclResult_t status) { return detail::nccl_name(status); }
  static const char* description(ncclResult_t status) { return ncclGetErrorString(status); }
};
