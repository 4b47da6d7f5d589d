// Waiting with a deadline, which the driver cannot do.
#pragma once

#include <cstdint>

#include "runtime/driver.hpp"
#include "tiller/deadline.hpp"

namespace tiller::detail {

// Spins at first, since most waits are short, and then sleeps for a small share of the time that has passed.
class Backoff {
 public:
  explicit Backoff(Deadline deadline);

  // False once the deadline has passed.
  bool pause() const;

 private:
  Deadline deadline_;
  int64_t start_;
};

// For a stream or an event.
template <class Native>
[[nodiscard]] Result<bool> is_ready(const DriverFunction<CUresult (*)(Native)>& query, Native native) {
  const int32_t status = query.status(native);
  if (status == CUDA_ERROR_NOT_READY) return false;
  TILLER_TRY(query.check(status));
  return true;
}

// Allocates nothing, even when it times out.
template <class Native>
[[nodiscard]] Result<void> wait_until(Deadline deadline, const DriverFunction<CUresult (*)(Native)>& query,
                                      const DriverFunction<CUresult (*)(Native)>& synchronize, Native native) {
  if (deadline.is_never()) return synchronize(native);
  for (const Backoff backoff(deadline);;) {
    TILLER_TRY_ASSIGN(const bool ready, is_ready(query, native));
    if (ready) return {};
    if (!backoff.pause())
      return fail(static_error(Code::kTimedOut, "the deadline passed, and the work is still pending"));
  }
}

}  // namespace tiller::detail
