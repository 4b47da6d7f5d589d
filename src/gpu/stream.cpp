// A Stream's life, and waiting for it.

#include <algorithm>

#include "gpu/deadline.hpp"
#include "gpu/stream_state.hpp"

namespace tiller {
namespace detail {

Result<Ref<StreamState>> make_stream(DeviceState& device) {
  constexpr size_t kUsualGraphs = 8;  // With checks, between two waits. More than these cost an allocation.
  TILLER_TRY_ASSIGN(auto stream, make_on<StreamState>(device));
  TILLER_TRY(stream->watched.reserve(kUsualGraphs));
  TILLER_TRY_ASSIGN(stream->lease, LaneLease::take(device));
  stream->lane = &stream->lease->lane();
  return stream;
}

Result<Checks> StreamState::checks_for(Label label, Site site) {
  if (Capture* recording = capture.load(std::memory_order_relaxed)) {
    recording->has_checks = true;
    return recording->lease->lane().checks(label, site);
  }
  TILLER_TRY(lease->reopen(native));
  has_checks = true;
  return lane->checks(label, site);
}

Result<void> StreamState::watch(const Ref<LaneLease>& graph_lease) {
  const auto same = [&](const Ref<LaneLease>& other) { return other.get() == graph_lease.get(); };
  if (std::none_of(watched.begin(), watched.end(), same)) TILLER_TRY(watched.push(graph_lease));
  has_checks = true;
  return graph_lease->reopen(native);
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
  TILLER_TRY(not_capturing("wait for a stream"));
  const Driver& driver = device->driver;
  TILLER_TRY(wait_until(deadline, driver.cuStreamQuery, driver.cuStreamSynchronize, native));
  lane->busy.store(false, std::memory_order_relaxed);
  lane->unfinished.store(0, std::memory_order_relaxed);
  if (!has_checks) return {};
  Result<void> checked = collect_checks();
  // The lanes may next be used on another stream, so reopening them must be over by then.
  if (!checked) ignore(driver.cuStreamSynchronize(native));
  watched.clear();
  return checked;
}

Result<void> StreamState::poll_checks() {
  const auto failed = [](const Ref<LaneLease>& one) { return one->has_failure(); };
  if (watched.empty() && !failed(lease)) return {};
  // Someone else may be capturing a borrowed stream. The failure keeps until they are done.
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  TILLER_TRY(device->driver.cuStreamIsCapturing(native, &status));
  if (status != CU_STREAM_CAPTURE_STATUS_NONE) return {};
  TILLER_TRY_ASSIGN(const bool idle, is_ready(device->driver.cuStreamQuery, native));
  return idle ? wait({}) : collect_checks();
}

Result<void> StreamState::dispose(Site site) {
  if (!lease) return {};
  const Result<void> result = device->run_relaxed(site, [&] {
    const Driver& driver = device->driver;
    if (CUgraph graph = nullptr; own_capture && end_capture(graph)) ignore(driver.cuGraphDestroy(graph));
    const Result<void> waited = has_checks || has_callbacks ? wait({}) : Result<void>();
    return first_failure(waited, owned ? driver.cuStreamDestroy(native) : Result<void>());
  });
  if (own_capture) forget_capture();  // The device could not be reached, and other objects must not wait for ever.
  return result.map_error(during("ending a stream"));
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
      TILLER_TRY_ASSIGN(auto stream, make_stream(self));
      TILLER_TRY(self.driver.cuStreamCreateWithPriority(&stream->native, CU_STREAM_NON_BLOCKING, options.priority));
      stream->owned = true;
      return Access::wrap<Stream>(std::move(stream));
    });
  });
}

Result<bool> Stream::ready(Site site) const {
  return on_device<StreamState>(*this, site, [](StreamState& self) -> Result<bool> {
    const Lock lock(self.query_mutex);
    TILLER_TRY(self.not_capturing("ask whether a stream is ready"));
    return is_ready(self.device->driver.cuStreamQuery, self.native);
  });
}

Result<void> Stream::wait(Deadline deadline, Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) { return self.wait(deadline); });
}

Result<void> Stream::poll_checks(Site site) const {
  return on_device<StreamState>(*this, site, [](StreamState& self) { return self.poll_checks(); });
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
