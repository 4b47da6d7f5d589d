// Lets tiller::check take cuBLAS's statuses. Compiles as C++17.
#pragma once

#include <cublas_v2.h>

#include "tiller/detail/library_status.hpp"

template <>
struct tiller::StatusTraits<cublasStatus_t> : tiller::detail::LibraryStatus<cublasStatus_t> {
  static constexpr const char* kDomain = "cublas";
  static const char* name(cublasStatus_t status) { return cublasGetStatusName(status); }
  static const char* description(cublasStatus_t status) { return cublasGetStatusString(status); }
};
