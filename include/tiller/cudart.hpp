// The CUDA runtime API, with Results. Compiles as C++17 and under nvcc, and needs no Runtime.
//
//   TILLER_TRY(TILLER_CALL(cudaMalloc(&memory, bytes)));
//   scale<<<grid, block>>>(memory);
//   TILLER_TRY(tiller::check_launch());
#pragma once

#include <cuda_runtime_api.h>

#include "tiller/detail/cuda_status.hpp"
#include "tiller/result.hpp"

template <>
struct tiller::StatusTraits<cudaError_t> : tiller::StatusDefaults<cudaError_t> {
  static constexpr const char* kDomain = "runtime";
  static Code code(cudaError_t status) { return detail::cuda_code(status); }
  static const char* hint(cudaError_t status) { return detail::describe_runtime(status).hint; }
  static const char* description(cudaError_t status) { return cudaGetErrorString(status); }

  static const char* name(cudaError_t status) {
    if (const char* known = detail::describe_runtime(status).name) return known;
    const char* newer = cudaGetErrorName(status);  // For a code that it does not know either, this is a sentence.
    return newer != nullptr && newer[0] == 'c' ? newer : nullptr;
  }

  // The runtime also keeps the failure, and would have it blamed on some later launch. Anyone else's is left there.
  static void on_failure(cudaError_t status) {
    if (cudaPeekAtLastError() == status) static_cast<void>(cudaGetLastError());
  }
};

namespace tiller {

// Whether the last <<<>>> launch on this thread was accepted, which clears the runtime's last error. A fault while it
// runs comes from the next wait.
[[nodiscard]] inline Result<void> check_launch(Site site = Site::here()) {
  const cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) return {};
  return fail(detail::native_error(detail::kDomainOf<cudaError_t>, status, detail::cuda_code(status),
                                   "a <<<>>> launch or an unchecked call before it", site));
}

}  // namespace tiller
