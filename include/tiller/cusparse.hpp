// Lets tiller::check take cuSPARSE's statuses. Compiles as C++17.
#pragma once

#include <cusparse.h>

#include "tiller/detail/library_status.hpp"

template <>
struct tiller::StatusTraits<cusparseStatus_t> : tiller::detail::LibraryStatus<cusparseStatus_t> {
  static constexpr const char* kDomain = "cusparse";
  static const char* name(cusparseStatus_t status) { return cusparseGetErrorName(status); }
  static const char* description(cusparseStatus_t status) { return cusparseGetErrorString(status); }
};
