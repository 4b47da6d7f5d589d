// The points at which tiller::testing can make the outside world fail.
#pragma once

#include <atomic>
#include <cstdint>

namespace tiller::detail {

enum class FaultPoint : uint8_t { kAllocation, kDriver, kNvrtc, kFile };

// Returns the status that the call should give in place of running, or 0 to let it run.
using Interceptor = int32_t (*)(FaultPoint point, const char* function);

inline constinit std::atomic<Interceptor> interceptor = nullptr;

// While an injection that has failed a call is in force, a number that no other has had. Otherwise 0.
inline constinit std::atomic<uint64_t> failing_injection = 0;

inline int32_t intercept(FaultPoint point, const char* function) {
  const Interceptor active = interceptor.load(std::memory_order_relaxed);
  return __builtin_expect(active == nullptr, 1) ? 0 : active(point, function);
}

}  // namespace tiller::detail
