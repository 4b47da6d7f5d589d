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

// What does not depend on the function's type, so that it is compiled once.
template <FaultPoint kLibrary>
struct Symbol {
  // The status to give in place of making the call, or 0.
  [[nodiscard]] int32_t refusal() const {
    return __builtin_expect(address == nullptr, 0) ? kMissingFunction : intercept(kLibrary, name);
  }

  [[nodiscard]] Result<void> check(int32_t result) const {
    if (__builtin_expect(result == 0, 1)) return {};
    return fail(native_failure(kLibrary, result, name));
  }

  const char* name;
  void* address = nullptr;
};

template <FaultPoint kLibrary, class Pointer>
struct EntryPoint;

template <FaultPoint kLibrary, class Status, class... Parameters>
struct EntryPoint<kLibrary, Status (*)(Parameters...)> : Symbol<kLibrary> {
  constexpr explicit EntryPoint(const char* function) : Symbol<kLibrary>{function} {}

  // The bare status, for callers that expect some failures.
  [[nodiscard]] int32_t status(Parameters... arguments) const {
    if (const int32_t refused = this->refusal()) return refused;
    return call(arguments...);
  }

  // The same, but tiller::testing cannot fail it. It is for putting the thread's own state back as it was.
  [[nodiscard]] int32_t uninterrupted(Parameters... arguments) const {
    return this->address != nullptr ? call(arguments...) : kMissingFunction;
  }

  [[nodiscard]] Result<void> operator()(Parameters... arguments) const { return this->check(status(arguments...)); }

 private:
  [[gnu::always_inline]] int32_t call(Parameters... arguments) const {
    return static_cast<int32_t>(reinterpret_cast<Status (*)(Parameters...)>(this->address)(arguments...));
  }
};

}  // namespace tiller::detail
