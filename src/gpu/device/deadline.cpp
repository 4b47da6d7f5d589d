#include "gpu/device/deadline.hpp"

#include <algorithm>
#include <ctime>

namespace tiller {
namespace {

int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

int64_t Deadline::after(double nanoseconds) {
  constexpr double kCentury = 100 * 365 * 86400e9;
  if (nanoseconds >= kCentury) return INT64_MAX;
  return now() + (nanoseconds > 0 ? static_cast<int64_t>(nanoseconds) : 0);
}

int64_t Deadline::nanoseconds_left() const { return is_never() ? INT64_MAX : nanoseconds_ - now(); }

detail::Backoff::Backoff(Deadline deadline) : deadline_(deadline), start_(now()) {}

bool detail::Backoff::pause() const {
  constexpr int64_t kSpin = 200'000;       // A sleep overshoots by 50 us or more, so shorter times are spun away.
  constexpr int64_t kLongest = 1'000'000;  // How late the work's end may be noticed.
  const int64_t left = deadline_.nanoseconds_left();
  if (left <= 0) return false;
  const int64_t waited = now() - start_;
  if (waited < kSpin || left < kSpin) return true;
  const timespec nap{0, std::min({waited / 16, left - kSpin, kLongest})};
  nanosleep(&nap, nullptr);
  return true;
}

}  // namespace tiller
