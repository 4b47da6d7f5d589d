// The points at which tiller::testing can make the outside world fail.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/mutex.hpp"

namespace tiller::detail {

enum class FaultPoint : uint8_t { kAllocation, kDriver, kNvrtc, kFile, kCall };

// Returns the status that the call should give in place of running, or 0 to let it run. For kCall, `function` is the
// whole expression.
using Interceptor = int32_t (*)(FaultPoint point, const char* function);

inline constinit std::atomic<Interceptor> interceptor = nullptr;

// While an injection that has failed a call is in force, a number that no other has had. Otherwise 0.
inline constinit std::atomic<uint64_t> failing_injection = 0;

// While one is alive, this thread's calls are spared the loss that an injected sticky fault imitates. Releasing needs
// that: the device is really still running, and outlives the injection.
class SparedInjectedLoss {
 public:
  SparedInjectedLoss() { ++depth_; }
  SparedInjectedLoss(const SparedInjectedLoss&) = delete;
  SparedInjectedLoss& operator=(const SparedInjectedLoss&) = delete;
  ~SparedInjectedLoss() { --depth_; }

  static bool in_force() { return depth_ > 0; }

 private:
  TILLER_THREAD_LOCAL static inline int depth_ = 0;
};

inline int32_t intercept(FaultPoint point, const char* function) {
  const Interceptor active = interceptor.load(std::memory_order_relaxed);
  return __builtin_expect(active == nullptr, 1) ? 0 : active(point, function);
}

}  // namespace tiller::detail
