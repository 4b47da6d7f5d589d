#include "runtime/native_call.hpp"

#include "runtime/runtime_state.hpp"

namespace tiller::detail {

Result<void> call_in(const Library& library, FaultPoint which, const NativeCall& call) {
  void* function = library.find_cached(call.symbol);
  if (function == nullptr) return fail(native_failure(which, kMissingFunction, call.symbol));
  int32_t status = intercept(which, call.name);
  if (status == 0) status = call.invoke(function, call.arguments);
  return status == 0 ? Result<void>() : fail(native_failure(which, status, call.name));
}

Result<void> call_driver(const Runtime& runtime, const NativeCall& call) {
  return with_state<RuntimeState>(runtime, call.site, [&](RuntimeState& self) -> Result<void> {
    TILLER_TRY_ASSIGN(const Driver* driver, self.driver());
    return call_in(driver->library, FaultPoint::kDriver, call);
  });
}

Result<void*> find_in_driver(const Runtime& runtime, const char* symbol) {
  return with_state<RuntimeState>(runtime, {}, [&](RuntimeState& self) -> Result<void*> {
    TILLER_TRY_ASSIGN(const Driver* driver, self.driver());
    void* function = driver->library.find_cached(symbol);
    if (function == nullptr) return fail(native_failure(FaultPoint::kDriver, kMissingFunction, symbol));
    return function;
  });
}

Result<void> call_nvrtc(const Runtime& runtime, const NativeCall& call) {
  return with_state<RuntimeState>(runtime, call.site, [&](RuntimeState& self) -> Result<void> {
    TILLER_TRY_ASSIGN(const Nvrtc* nvrtc, self.nvrtc());
    return call_in(nvrtc->library, FaultPoint::kNvrtc, call);
  });
}

}  // namespace tiller::detail
