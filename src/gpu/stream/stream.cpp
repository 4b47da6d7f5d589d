// A Stream's life, and waiting for it.

#include "gpu/device/deadline.hpp"
#include "gpu/stream/stream_state.hpp"

namespace tiller {
namespace detail {

Result<Stream> make_stream(DeviceState& device, CUstream native, Ref<StreamOwner> owner) {
  constexpr size_t kUsualGraphs = 8;  // Captured ones with checks, between two waits. More cost an allocation.
  TILLER_TRY_ASSIGN(auto stream, make_on<StreamState>(device, native));
  stream->owner = std::move(owner);
  TILLER_TRY(stream->watched.reserve(kUsualGraphs));
  TILLER_TRY_ASSIGN(stream->lease, LaneLease::take(device));
  stream->lane = &stream->lease->lane();
  return Access::wrap<Stream>(std::move(stream));
}

StreamState::StreamState(DeviceState& parent, CUstream stream) : Capturable(parent), native(stream) {
  queue.stream = stream;
  device->backlog.add(queue);
}

StreamState::~StreamState() {
  stop_watching();
  if (!in_forked_child) device->backlog.remove(queue);
}

Result<bool> StreamState::captured_by_others() const { return owner ? false : is_captured(device->driver, native); }

Result<void> StreamState::runs_at_once(const char* what) const {
  TILLER_TRY(not_capturing(what));
  TILLER_TRY_ASSIGN(const bool captured, captured_by_others());
  return captured ? fail(refused_in_capture(what)) : Result<void>();
}

Result<Checks> StreamState::checks_for(Label label, Site site) {
  if (Capture* recording = capture.load(std::memory_order_relaxed)) {
    recording->has_checks = true;
    return recording->lease->lane().checks(label, site);
  }
  TILLER_TRY_ASSIGN(const bool captured, captured_by_others());
  lease->lent_for_good |= captured;
  if (!captured) TILLER_TRY(lease->reopen(native));
  has_checks = true;
  return lane->checks(label, site);
}

Result<void> StreamState::watch(const Ref<LaneLease>& graph_lease) {
  // The graph has one record, so a failure on two streams at once could not be told apart.
  const void* watcher = graph_lease->watcher;
  TILLER_ENSURE(watcher == nullptr || watcher == this, Code::kInvalidState,
                "this graph has kernel checks, and was last launched on another stream; wait for that stream first");
  if (watcher == nullptr) TILLER_TRY(watched.push(graph_lease));
  graph_lease->watcher = this;
  has_checks = true;
  return graph_lease->reopen(native);
}

void StreamState::stop_watching() {
  for (const Ref<LaneLease>& graph_lease : watched) graph_lease->watcher = nullptr;
  watched.clear();
}

Result<void> StreamState::collect_checks() {
  Result<void> result;
  const auto collect = [&](LaneLease& from) {
    const Result<void> failure = from.collect();
    if (failure) return;
    ignore(from.reopen(native));  // If this fails, the next launch tries again.
    result = result ? failure : fail(result.error().with(note("another check failed too: {}", failure.error())));
  };
  collect(*lease);
  for (const Ref<LaneLease>& graph_lease : watched) collect(*graph_lease);
  return result;
}

Result<void> StreamState::wait(Deadline deadline) {
  TILLER_TRY(runs_at_once("wait for a stream"));
  const Driver& driver = device->driver;
  if (Result<void> done = wait_until(deadline, driver.cuStreamQuery, driver.cuStreamSynchronize, native); !done) {
    // A thread that left early often explains the fault that followed.
    const Result<void> checked = done.error().is(Code::kDeviceLost) ? collect_checks() : Result<void>();
    return checked ? done : fail(done.error().with(note("a check had failed before: {}", checked.error())));
  }
  queue.busy.store(false, std::memory_order_relaxed);
  lane->unfinished.store(0, std::memory_order_relaxed);
  if (!has_checks) return {};
  Result<void> checked = collect_checks();
  // The lanes may next be used on another stream, so reopening them must be over by then.
  if (!checked) ignore(driver.cuStreamSynchronize(native));
  stop_watching();
  return checked;
}

Result<void> StreamState::poll_checks() {
  const auto failed = [](const Ref<LaneLease>& one) { return one->has_failure(); };
  if (watched.empty() && !failed(lease)) return {};
  TILLER_TRY_ASSIGN(const bool captured, is_captured(device->driver, native));
  if (captured) return {};  // The failure keeps until the capture is over.
  TILLER_TRY_ASSIGN(const bool idle, is_ready(device->driver.cuStreamQuery, native));
  return idle ? wait({}) : collect_checks();
}

Result<void> StreamState::dispose(Site site) {
  if (!lease) return {};
  Result<void> result = device->run_relaxed(site, [&]() -> Result<void> {
    const Driver& driver = device->driver;
    if (CUgraph graph = nullptr; own_capture) {
      Result<void> ended = end_capture(graph);
      if (own_capture) return ended;
      if (ended) ignore(driver.cuGraphDestroy(graph));
    }
    if (!has_checks && !has_callbacks) return device->backlog.outlive(driver, queue);
    TILLER_TRY(usable_now(driver, native));
    return wait({});
  });
  if (own_capture) forget_capture();  // It could not be ended, and other objects must not wait for ever.
  if (means_not_now(result)) return result;
  device->backlog.remove(queue);
  return first_failure(result, close_resource(owner.leak(), site)).map_error(during("ending a stream"));
}

Result<void> StreamOwner::dispose(Site site) {
  if (native == nullptr) return {};
  return device->run(site, [&] { return device->driver.cuStreamDestroy(native); });
}

}  // namespace detail

using namespace detail;

Result<Stream> Device::create_stream(const StreamOptions& options, Site site) const {
  return with_state<DeviceState>(*this, site, [&](DeviceState& self) {
    return self.run(site, [&]() -> Result<Stream> {
      const int highest = self.properties.highest_stream_priority;
      TILLER_ENSURE(options.priority <= 0 && options.priority >= highest, Code::kArgumentOutOfRange,
                    "a stream's priority is {}, and this device's run from {} (the most urgent) to 0", options.priority,
                    highest);
      TILLER_TRY_ASSIGN(auto owner, make_on<StreamOwner>(self));
      CUstream native = nullptr;
      TILLER_TRY(self.driver.cuStreamCreateWithPriority(&native, CU_STREAM_NON_BLOCKING, options.priority));
      owner->native = native;
      return make_stream(self, native, std::move(owner));
    });
  });
}

Result<bool> Stream::ready(Site site) const {
  return on_device_relaxed<StreamState>(*this, site, [](StreamState& self) -> Result<bool> {
    const Lock lock(self.query_mutex);
    TILLER_TRY(self.runs_at_once("ask whether a stream is ready"));
    return is_ready(self.device->driver.cuStreamQuery, self.native);
  });
}

Result<void> Stream::wait(Deadline deadline, Site site) const {
  return on_device_relaxed<StreamState>(*this, site, [&](StreamState& self) { return self.wait(deadline); });
}

Result<void> Stream::poll_checks(Site site) const {
  return on_device_relaxed<StreamState>(*this, site, [](StreamState& self) { return self.poll_checks(); });
}

Result<Checks> Stream::checks(std::string_view kernel_name, Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) -> Result<Checks> {
    TILLER_TRY_ASSIGN(const Label label, self.device->labels.intern(kernel_name.empty() ? "a kernel" : kernel_name));
    return self.checks_for(label, site);
  });
}

NativeStream Stream::native() const { return *this ? Access::peek<StreamState>(*this)->native : nullptr; }

Result<void> Stream::close(Site site) { return close_handle<StreamState>(*this, site); }

}  // namespace tiller
