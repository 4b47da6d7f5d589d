#include "runtime/entry_point.hpp"

namespace tiller::detail {

Error native_failure(FaultPoint library, int32_t status, const char* function) {
  static constexpr Domain kDriver{"driver", describe_driver};
  static constexpr Domain kNvrtc{"nvrtc", describe_nvrtc};
  const bool driver = library == FaultPoint::kDriver;
  if (status == kMissingFunction) {
    return make_error(Code::kNotSupported, "this {} has no {}", driver ? "driver" : "NVRTC", function)
        .with(hint("update {} to a CUDA release that has it", driver ? "the driver" : "the toolkit"));
  }
  return driver ? native_error(kDriver, status, cuda_code(status), function, {})
                : native_error(kNvrtc, status, nvrtc_code(status), function, {});
}

}  // namespace tiller::detail
