// One function in the driver's or NVRTC's table. Any of them may be missing, and that is an Error only when it is
// called.
#pragma once

#include <cstdint>

#include "core/errors.hpp"
#include "core/intercept.hpp"

namespace tiller::detail {

// Not a status of either library: stands for a function that it lacks.
inline constexpr int32_t kMissingFunction = -1;

// The Error for a status that is not 0. Allocates nothing, except to name a missing function.
[[gnu::cold]] Error native_failure(FaultPoint library, int32_t status, const char* function);

template <FaultPoint kLibrary, class Pointer>
struct EntryPoint;

template <FaultPoint kLibrary, class Status, class... Parameters>
struct EntryPoint<kLibrary, Status (*)(Parameters...)> {
  // The bare status, for callers that expect some failures.
  [[nodiscard]] int32_t status(Parameters... arguments) const {
    if (__builtin_expect(address == nullptr, 0)) return kMissingFunction;
    if (const int32_t injected = intercept(kLibrary, name)) return injected;
    return static_cast<int32_t>(reinterpret_cast<Status (*)(Parameters...)>(address)(arguments...));
  }

  [[nodiscard]] Result<void> operator()(Parameters... arguments) const { return check(status(arguments...)); }

  [[nodiscard]] Result<void> check(int32_t result) const {
    if (__builtin_expect(result == 0, 1)) return {};
    return fail(native_failure(kLibrary, result, name));
  }

  const char* name;
  void* address = nullptr;
};

}  // namespace tiller::detail
