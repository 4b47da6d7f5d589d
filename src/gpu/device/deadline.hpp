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

// Calls `Result<bool> is_done()` until it says yes. Allocates nothing, even when it times out.
template <class IsDone>
[[nodiscard]] Result<void> poll_until(Deadline deadline, const IsDone& is_done) {
  for (const Backoff backoff(deadline);;) {
    TILLER_TRY_ASSIGN(const bool done, is_done());
    if (done) return {};
    if (!backoff.pause())
      return fail(static_error(Code::kTimedOut, "the deadline passed, and the work is still pending"));
  }
}

// Waits for a stream or an event. Polling does not flush the text of kernels' printf and assert, so a timed wait ends
// by synchronising `idle_stream`. Its own stream could have been given more work by then.
template <class Native>
[[nodiscard]] Result<void> wait_until(Deadline deadline, const DriverFunction<CUresult (*)(Native)>& query,
                                      const DriverFunction<CUresult (*)(Native)>& synchronize, Native native,
                                      const Driver& driver, CUstream idle_stream) {
  if (deadline.is_never()) return synchronize(native);
  Result<void> waited = poll_until(deadline, [&] { return is_ready(query, native); });
  if (waited || waited.error().is(Code::kDeviceLost)) static_cast<void>(driver.cuStreamSynchronize.status(idle_stream));
  return waited;
}

}  // namespace tiller::detail
