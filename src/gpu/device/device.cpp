// A Device's properties, and making it current. What it creates is beside each created type.

#include <pthread.h>

#include "gpu/device/device_state.hpp"

namespace tiller {

using namespace detail;

namespace {

TILLER_THREAD_LOCAL size_t guards_in_force = 0;

struct GuardState : Object {
  explicit GuardState(DeviceState& owner) : device(Ref<DeviceState>::share(&owner)) {}

  bool on_own_thread() const { return pthread_equal(thread, pthread_self()) != 0; }

  Result<void> pop() const {
    --guards_in_force;
    CUcontext popped = nullptr;
    return in_forked_child ? Result<void>() : device->driver.cuCtxPopCurrent(&popped);
  }

  const Ref<DeviceState> device;
  const pthread_t thread = pthread_self();
  const size_t older_guards = guards_in_force;
};

Error on_wrong_thread() {
  return static_error(Code::kInvalidState,
                      "a DeviceGuard must end on the thread that made it, where its device stays current");
}

}  // namespace

Result<Device> Runtime::device(int ordinal, Site site) const {
  return with_state<RuntimeState>(*this, site, [&](RuntimeState& self) {
    return DeviceState::open(self, ordinal).map(Access::wrap<Device, DeviceState>);
  });
}

int Device::ordinal() const { return *this ? Access::peek<DeviceState>(*this)->ordinal : -1; }

const DeviceProperties& Device::properties() const {
  static constexpr DeviceProperties kNone;
  return *this ? Access::peek<DeviceState>(*this)->properties : kNone;
}

Target Device::target() const { return *this ? Access::peek<DeviceState>(*this)->target : Target(); }

Runtime Device::runtime() const {
  return *this ? Access::wrap<Runtime>(Access::peek<DeviceState>(*this)->runtime) : Runtime();
}

NativeContext Device::native() const { return *this ? Access::peek<DeviceState>(*this)->context : nullptr; }

bool Device::lost() const { return *this && Access::peek<DeviceState>(*this)->lost(); }

Result<size_t> Device::free_bytes(Site site) const {
  return with_state<DeviceState>(*this, site, [&](DeviceState& self) {
    return self.run_relaxed(site, [&]() -> Result<size_t> {
      size_t free = 0;
      size_t total = 0;
      TILLER_TRY(self.driver.cuMemGetInfo(&free, &total));
      return free;
    });
  });
}

Result<DeviceGuard> Device::make_current(Site site) const {
  return with_state<DeviceState>(*this, site, [&](DeviceState& self) -> Result<DeviceGuard> {
    TILLER_TRY(self.run(site, [] { return Result<void>(); }));  // Fails if the device may not be used.
    TILLER_TRY_ASSIGN(auto guard, make<GuardState>(self));
    TILLER_TRY(self.driver.cuCtxPushCurrent(self.context));
    ++guards_in_force;
    return Access::wrap<DeviceGuard>(std::move(guard));
  });
}

Result<void> Device::close(Site site) { return close_handle<DeviceState>(*this, site); }

Result<void> DeviceGuard::close(Site site) {
  return at(site, [&]() -> Result<void> {
    const auto* guard = Access::peek<GuardState>(*this);
    if (guard == nullptr) return {};
    if (!guard->on_own_thread()) return fail(on_wrong_thread());
    TILLER_ENSURE(guards_in_force <= guard->older_guards + 1, Code::kInvalidState,
                  "a newer DeviceGuard is still in force on this thread; end that one first");
    return Access::take<GuardState>(*this)->pop();
  });
}

DeviceGuard::~DeviceGuard() {
  const auto guard = Access::take<GuardState>(*this);
  if (!guard) return;
  const Result<void> popped = guard->on_own_thread() ? guard->pop() : fail(on_wrong_thread());
  if (!popped && popped.error().native() != CUDA_ERROR_DEINITIALIZED) guard->device->handlers->report(popped.error());
}

}  // namespace tiller
