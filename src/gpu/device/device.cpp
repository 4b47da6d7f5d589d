// Opening a Device, its properties, and making it current. What it creates is beside each created type.

#include <pthread.h>

#include "gpu/device/context.hpp"
#include "runtime/native_call.hpp"

namespace tiller {

using namespace detail;

namespace {

// A Runtime's hold on a context, which keeps it between two Devices: making one takes a GPU a good part of a second.
struct ContextHold : DriverObject {
  using DriverObject::DriverObject;
  ~ContextHold() {
    const Result<void> closed = Context::close(std::move(context));
    if (!closed && !is_old_news(closed.error())) handlers->report(closed.error().with(during("closing a device")));
  }

  Result<bool> settle(const Patience& patience) const { return await_work(patience); }
  static Result<void> give_back() { return {}; }

  // The Runtime's handlers are still attached, and hear of what this releases.
  static void let_go(Object* object) {
    auto* self = static_cast<ContextHold*>(object);
    const Patience patience{Patience::kClose, kInDestructor};
    self->context->dropped.release_all(patience);
    ignore(release_object(self, patience));
  }
};

constinit Mutex opening_mutex;  // Also guards each Runtime's list of holds.

Result<Ref<DeviceState>> open_device(RuntimeState& runtime, int ordinal) {
  TILLER_TRY_ASSIGN(Driver* const driver, runtime.driver());
  const Lock lock(opening_mutex);
  TILLER_TRY(runtime.contexts.reserve(runtime.contexts.size() + 1));
  TILLER_TRY_ASSIGN(Ref<Context> context, Context::open(*driver, ordinal));
  TILLER_TRY_ASSIGN(auto device, make<DeviceState>(Ref<RuntimeState>::share(&runtime), context));
  for (const Ref<Object>& hold : runtime.contexts) {
    if (static_cast<const ContextHold&>(*hold).context.get() == context.get()) return device;
  }
  TILLER_TRY_ASSIGN(auto hold, make_on<ContextHold>(*device));
  hold->runtime = {};
  hold->on_last_release = ContextHold::let_go;
  ignore(runtime.contexts.push(Ref<Object>::adopt(hold.leak())));
  return device;
}

TILLER_THREAD_LOCAL size_t guards_in_force = 0;

struct GuardState : OnDevice {
  explicit GuardState(const OnDevice& device) : OnDevice(device.runtime, device.context) {}

  bool on_own_thread() const { return pthread_equal(thread, pthread_self()) != 0; }

  Result<void> pop() const {
    --guards_in_force;
    Context::guarded = guarded_before;
    CUcontext popped = nullptr;
    return in_forked_child ? Result<void>() : context->driver.cuCtxPopCurrent(&popped);
  }

  const pthread_t thread = pthread_self();
  const size_t older_guards = guards_in_force;
  const Context* const guarded_before = Context::guarded;
};

Error on_wrong_thread() {
  return static_error(Code::kInvalidState,
                      "a DeviceGuard must end on the thread that made it, where its device stays current");
}

const Context& context_of(const Device& device) { return *Access::peek<DeviceState>(device)->context; }

}  // namespace

Result<Device> Runtime::device(int ordinal, Site site) const {
  return with_state<RuntimeState>(*this, site, [&](RuntimeState& self) -> Result<Device> {
    TILLER_TRY_ASSIGN(auto device, open_device(self, ordinal));
    device->context->dropped.release_finished();
    return Access::wrap<Device>(std::move(device));
  });
}

int Device::ordinal() const { return *this ? context_of(*this).ordinal : -1; }

const DeviceProperties& Device::properties() const {
  static constexpr DeviceProperties kNone;
  return *this ? context_of(*this).properties : kNone;
}

Target Device::target() const { return *this ? context_of(*this).target : Target(); }

Runtime Device::runtime() const {
  return *this ? Access::wrap<Runtime>(Access::peek<DeviceState>(*this)->runtime) : Runtime();
}

NativeContext Device::native() const { return *this ? context_of(*this).native : nullptr; }

bool Device::lost() const { return *this && context_of(*this).faults.lost(); }

Result<void> Device::enable_peer_access(const Device& peer, Site site) const {
  return on_device_relaxed<DeviceState>(*this, site, [&](DeviceState& self) -> Result<void> {
    TILLER_TRY_ASSIGN(const DeviceState* other, state_of<DeviceState>(peer));
    TILLER_TRY(self.require_same_driver("the peer", *other));
    return self.context->enable_access_to(*other->context);
  });
}

Result<DeviceGuard> Device::make_current(Site site) const {
  return with_state<DeviceState>(*this, site, [&](DeviceState& self) -> Result<DeviceGuard> {
    Context& context = *self.context;
    TILLER_TRY(context.run(site, [] { return Result<void>(); }));  // Fails if the device may not be used.
    TILLER_TRY_ASSIGN(auto guard, make<GuardState>(self));
    TILLER_TRY(context.driver.cuCtxPushCurrent(context.native));
    ++guards_in_force;
    Context::guarded = &context;
    return Access::wrap<DeviceGuard>(std::move(guard));
  });
}

Result<void> Device::close(Site /*site*/) {
  *this = {};
  return {};
}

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
  if (!popped && !is_old_news(popped.error())) guard->runtime->handlers().report(popped.error());
}

Result<void> detail::call_driver(const Device& device, const NativeCall& call) {
  return on_device<DeviceState>(device, call.site, [&](DeviceState& self) {
    return call_in(self.context->driver.library, FaultPoint::kDriver, call);
  });
}

}  // namespace tiller
