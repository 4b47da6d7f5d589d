// Not part of the API: what the status headers of NVIDIA's other libraries share.
#pragma once

#include <cstdint>

#include "tiller/result.hpp"

namespace tiller::detail {

// For the libraries that cannot name their own statuses, and for C, which does not link them. Null for an unknown one.
const char* cublas_name(int32_t status);
const char* cusparse_name(int32_t status);
const char* cufft_name(int32_t status);
const char* curand_name(int32_t status);
const char* cusolver_name(int32_t status);
const char* nccl_name(int32_t status);

// These libraries number their statuses differently, even between their own releases, but name them alike.
Code code_from_name(const char* name);
const char* hint_from_name(const char* name);

template <class Status>
struct LibraryStatus : StatusDefaults<Status> {
  static Code code(Status status) { return code_from_name(StatusTraits<Status>::name(status)); }
  static const char* hint(Status status) { return hint_from_name(StatusTraits<Status>::name(status)); }
};

}  // namespace tiller::detail
