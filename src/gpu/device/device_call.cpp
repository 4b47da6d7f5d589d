// TILLER_CU with a Device as its owner.

#include "gpu/device/device_state.hpp"
#include "runtime/native_call.hpp"

namespace tiller::detail {

Result<void> call_driver(const Device& device, const NativeCall& call) {
  return with_state<DeviceState>(device, call.site, [&](DeviceState& self) {
    return self.run(call.site, [&] { return call_in(self.driver.library, FaultPoint::kDriver, call); });
  });
}

}  // namespace tiller::detail
