#include "gpu/device/deadline.hpp"
#include "gpu/stream/stream_state.hpp"

namespace tiller {

using namespace detail;

namespace {

Result<void> can_be_timed(const EventState& event, const char* which) {
  TILLER_ENSURE(event.timing, Code::kInvalidArgument, "the {} event was created without timing", which);
  TILLER_TRY(event.not_capturing("time an event"));
  TILLER_ENSURE(event.recorded, Code::kInvalidState, "the {} event has never been recorded", which);
  return {};
}

}  // namespace

Result<void> EventState::dispose(Site site) {
  if (native == nullptr) return {};
  return device->run(site, [&] { return device->driver.cuEventDestroy(native); });
}

Result<Event> Device::create_event(const EventOptions& options, Site site) const {
  return with_state<DeviceState>(*this, site, [&](DeviceState& self) {
    return self.run(site, [&]() -> Result<Event> {
      TILLER_TRY_ASSIGN(auto event, make_on<EventState>(self));
      CUevent created = nullptr;
      TILLER_TRY(self.driver.cuEventCreate(&created, options.timing ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING));
      event->native = created;
      event->timing = options.timing;
      return Access::wrap<Event>(std::move(event));
    });
  });
}

Result<bool> Event::ready(Site site) const {
  return on_device_relaxed<EventState>(*this, site, [](EventState& self) -> Result<bool> {
    const Lock lock(self.query_mutex);
    TILLER_TRY(self.not_capturing("ask whether an event is ready"));
    return is_ready(self.device->driver.cuEventQuery, self.native);
  });
}

Result<void> Event::wait(Deadline deadline, Site site) const {
  return on_device_relaxed<EventState>(*this, site, [&](EventState& self) -> Result<void> {
    TILLER_TRY(self.not_capturing("wait for an event"));
    const Driver& driver = self.device->driver;
    return wait_until(deadline, driver.cuEventQuery, driver.cuEventSynchronize, self.native);
  });
}

Result<double> Event::seconds_since(const Event& start, Site site) const {
  return on_device_relaxed<EventState>(*this, site, [&](EventState& self) -> Result<double> {
    TILLER_TRY_ASSIGN(const EventState* first, state_of<EventState>(start));
    if (!self.device->same_as(*first->device)) return fail(self.device->foreign("the start event", *first->device));
    TILLER_TRY(can_be_timed(*first, "start"));
    TILLER_TRY(can_be_timed(self, "end"));
    const auto& elapsed = self.device->driver.event_elapsed_time;
    float milliseconds = 0;
    const int32_t status = elapsed.status(&milliseconds, first->native, self.native);
    TILLER_ENSURE(status != CUDA_ERROR_NOT_READY, Code::kInvalidState,
                  "the work before these events has not finished; wait for both before timing them");
    TILLER_TRY(elapsed.check(status));
    return milliseconds / 1e3;
  });
}

NativeEvent Event::native() const { return *this ? Access::peek<EventState>(*this)->native : nullptr; }

Result<void> Event::close(Site site) { return close_handle<EventState>(*this, site); }

Result<void> Stream::record(const Event& event, Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) -> Result<void> {
    TILLER_TRY_ASSIGN(EventState * mark, state_of<EventState>(event));
    if (!self.device->same_as(*mark->device)) return fail(self.device->foreign("the event", *mark->device));
    Capture* capture = self.capture.load();
    if (capture != nullptr) TILLER_TRY(capture->join(*mark));
    TILLER_TRY(self.device->driver.cuEventRecord(mark->native, self.native));
    mark->capture = capture;
    mark->recorded = capture == nullptr;
    return {};
  });
}

Result<void> Stream::wait_event(const Event& event, Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) -> Result<void> {
    TILLER_TRY_ASSIGN(EventState * mark, state_of<EventState>(event));
    if (!mark->device->same_driver(*self.device)) {
      return fail(self.device->foreign("the event", *mark->device));
    }
    TILLER_TRY(mark->device->alive());
    // Waiting for a captured event is how a stream joins a capture.
    Capture* theirs = mark->capture.load();
    Capture* ours = self.capture.load();
    TILLER_ENSURE(ours == nullptr || ours == theirs, Code::kInvalidState,
                  "a stream that is being captured can wait only for events that were recorded in the same capture");
    if (theirs != ours) TILLER_TRY(theirs->join(self));
    Result<void> queued = self.device->driver.cuStreamWaitEvent(self.native, mark->native, 0);
    if (!queued) self.capture = ours;
    self.queue.busy = true;
    return queued;
  });
}

}  // namespace tiller
