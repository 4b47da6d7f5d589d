// What a Device holds, and the one way in which the library calls the driver on its behalf.
#pragma once

#include <atomic>

#include "core/unlikely.hpp"
#include "gpu/device/backlog.hpp"
#include "gpu/device/lane.hpp"
#include "gpu/device/resource.hpp"
#include "runtime/runtime_state.hpp"
#include "tiller/device.hpp"

namespace tiller::detail {

class DeviceState : public Resource {
 public:
  static constexpr const char* kPublicName = "Device";

  // A Runtime has one state for each device, for as long as anything uses it.
  [[nodiscard]] static Result<Ref<DeviceState>> open(RuntimeState& runtime, int ordinal);

  // Waits for the work that Tiller has queued on any device.
  [[nodiscard]] static Result<void> settle_all(Site site);

  DeviceState(RuntimeState& owner, const Driver& functions, int number)
      : runtime(Ref<RuntimeState>::share(&owner)), driver(functions), ordinal(number) {}
  ~DeviceState();

  // Runs `work` with this device current, and then puts back the context that was. A failure is blamed on `site`, and
  // gains what is known about it.
  template <class Work>
  [[gnu::always_inline]] auto run(Site site, const Work& work) {
    using Returned = decltype(work());
    const Entry entry = enter();
    Returned result = __builtin_expect(entry.status == 0, 1) ? work() : refuse<Returned>(entry);
    if (UNLIKELY(!result.has_value())) diagnose(result.error(), site);
    if (entry.step == Step::kPushed) leave();
    return result;
  }

  // Whether run() would have nothing to do before its work, and no fault can be injected. This is all that enter()
  // finds out, for a caller that needs no reason. Opening the device has shown that the driver has both functions.
  [[gnu::always_inline]] bool is_entered() const {
    if (UNLIKELY(driver_is_forbidden() || interceptor.load(std::memory_order_relaxed) != nullptr)) return false;
    CUcontext current;
    if (UNLIKELY(driver.cuCtxGetCurrent.unchecked(&current) != 0 || current != context)) return false;
    unsigned long long id;
    return !UNLIKELY(driver.cuCtxGetId.unchecked(current, &id) != 0 || id != context_id_);
  }

  // For making or destroying an object, which CUDA may otherwise refuse while anyone is capturing a stream.
  template <class Work>
  auto relaxed(const Work& work) const {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    const bool exchanged = driver.cuThreadExchangeStreamCaptureMode.status(&mode) == 0;
    auto result = work();
    if (exchanged) static_cast<void>(driver.cuThreadExchangeStreamCaptureMode.status(&mode));
    return result;
  }

  template <class Work>
  auto run_relaxed(Site site, const Work& work) {
    return run(site, [&] { return relaxed(work); });
  }

  // The usual body of a dispose(): waits for the backlog, and then runs `work`, even if waiting failed.
  template <class Work>
  Result<void> after_backlog(Site site, const Work& work) {
    return run_relaxed(site, [&] {
      Result<void> settled = settle();
      return means_not_now(settled) ? settled : first_failure(work(), settled);
    });
  }

  // Fails if someone has reset the device, which leaves the context's address as it was and every other handle
  // dangling.
  [[nodiscard]] Result<void> alive() const {
    unsigned long long id = 0;
    const int32_t status = driver.cuCtxGetId.status(context, &id);
    return __builtin_expect(status == 0 && id == context_id_, 1) ? Result<void>() : fail(not_alive(status));
  }

  bool same_driver(const DeviceState& other) const { return driver.library.handle() == other.driver.library.handle(); }

  // Whether the two may use each other's memory and kernels: they are the same context, through whichever Runtime.
  bool same_as(const DeviceState& other) const {
    return this == &other || (context_id_ == other.context_id_ && same_driver(other));
  }

  // "WHAT belongs to device 1, not to device 0", for an object of `other`.
  [[gnu::cold]] Error foreign(const char* what, const DeviceState& other) const;

  // Keeps an expected failure's entry in the driver's log out of the next Error.
  void skip_driver_log();

  void forget_capture_violation();

  bool lost() const { return lost_.load(); }
  Result<void> dispose(Site site);

  const Ref<RuntimeState> runtime;
  const Driver& driver;
  const int ordinal;
  const uint16_t tag = next_tag();  // No other state has had it. 0 once they have run out, which only slows launches.
  CUcontext context = nullptr;
  DeviceProperties properties;
  Target target;
  Labels labels;
  LanePool lanes;
  Backlog backlog;

 private:
  enum class Step : int32_t { kWasCurrent, kPushed, kForbidden, kGetId, kGetCurrent, kPush };

  // How far making the context current got. Unlike a Result, it fits in a register.
  struct Entry {
    Step step;
    int32_t status = 0;  // Not 0 if that step failed.
  };

  Entry enter() const {
    if (UNLIKELY(driver_is_forbidden())) return {Step::kForbidden, -1};
    unsigned long long id = 0;
    int32_t status = driver.cuCtxGetId.status(context, &id);
    if (UNLIKELY(status != 0)) return {Step::kGetId, status};
    if (UNLIKELY(id != context_id_)) return {Step::kGetId, CUDA_ERROR_CONTEXT_IS_DESTROYED};
    CUcontext current = nullptr;
    status = driver.cuCtxGetCurrent.status(&current);
    if (UNLIKELY(status != 0)) return {Step::kGetCurrent, status};
    return __builtin_expect(current == context, 1) ? Entry{Step::kWasCurrent} : push();
  }

  template <class Returned>
  [[gnu::cold, gnu::noinline]] Returned refuse(Entry entry) const {
    return fail(not_entered(entry));
  }

  static uint16_t next_tag();
  Entry push() const;
  Error not_entered(Entry entry) const;
  void leave() const;
  Result<void> start();
  Result<void> settle();
  Result<void> read_properties();
  bool was_reset() const;
  static Ref<DeviceState> next_open(const DeviceState* after);

  // In faults.cpp.
  [[gnu::cold]] Error not_alive(int32_t status) const;
  [[gnu::cold]] void diagnose(Error& error, Site site);
  void add_driver_log(Error& error);
  void add_fault_history(Error& error);
  void add_capture_history(Error& error);

  CUdevice handle_ = 0;
  unsigned long long context_id_ = 0;
  char name_[256] = "";
  DeviceState* next_open_ = nullptr;

  Mutex fault_mutex_;
  std::atomic<bool> lost_ = false;
  Error first_fault_{Code::kDeviceLost};
  Result<void> capture_violation_;  // The first call that the driver refused during the capture now under way.
  unsigned log_position_ = 0;
};

// The base of everything that lives on a device.
struct DeviceResource : Resource {
  explicit DeviceResource(DeviceState& owner) : device(Ref<DeviceState>::share(&owner)) {}

  const Ref<DeviceState> device;
};

template <class T, class... Args>
[[nodiscard]] Result<Ref<T>> make_on(DeviceState& device, Args&&... args) {
  return make_resource<T>(*device.handlers, device, std::forward<Args>(args)...);
}

// The usual body of a public member function that calls the driver: runs `work(State&)` with the object's device
// current.
template <class State, class Work>
[[gnu::always_inline]] inline auto on_device(const Handle& handle, Site site, const Work& work) {
  auto* self = Access::peek<State>(handle);
  if (UNLIKELY(self == nullptr)) return refuse_empty<decltype(work(*self))>(State::kPublicName, site);
  return self->device->run(
      site, [&]() __attribute__((always_inline)) { return work(*self); });
}

// The same for a call that queries, waits or allocates, which would otherwise ruin a capture on any thread.
template <class State, class Work>
auto on_device_relaxed(const Handle& handle, Site site, const Work& work) {
  return on_device<State>(handle, site, [&](State& self) { return self.device->relaxed([&] { return work(self); }); });
}

}  // namespace tiller::detail
