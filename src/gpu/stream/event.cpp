// Events, and a Stream's functions that take one.

#include "gpu/device/deadline.hpp"
#include "gpu/stream/stream_state.hpp"

namespace tiller {

using namespace detail;

namespace {

// Where an event was last recorded.
struct LastRecord {
  Capture* open_capture() const { return capture && !capture->has_ended() ? capture.get() : nullptr; }

  // Asking the driver about a captured event would ruin the capture.
  Result<void> require_uncaptured(const char* what) const {
    if (open_capture() != nullptr) return fail(refused_in_capture(what));
    TILLER_ENSURE(!in_others_capture, Code::kInvalidState,
                  "cannot {}: it was last recorded into another library's capture, so it marks no work that runs",
                  what);
    return {};
  }

  void saw_finish() const {
    if (stream) stream->saw_finish(position);
  }

  Ref<StreamProgress> stream;  // Empty unless it was recorded outside any capture.
  uint64_t position = 0;
  Ref<Capture> capture;
  bool in_others_capture = false;
};

struct EventState : DriverObject {
  static constexpr const char* kPublicName = "Event";

  explicit EventState(const OnDevice& parent) : DriverObject(parent) { release_may_block = false; }

  LastRecord last_record() const {
    const Lock lock(mutex);
    return last;
  }

  static Result<bool> settle(const Patience& /*patience*/) { return true; }
  Result<void> give_back() const { return native != nullptr ? context->driver.cuEventDestroy(native) : Result<void>(); }

  CUevent native = nullptr;
  bool timing = false;
  mutable Mutex mutex;  // Keeps `last` in step with the driver, since threads may share an event.
  LastRecord last;
};

Result<void> can_be_timed(const EventState& event, const char* which) {
  TILLER_ENSURE(event.timing, Code::kInvalidArgument, "the {} event was created without timing", which);
  const LastRecord last = event.last_record();
  TILLER_TRY(last.require_uncaptured("time an event"));
  TILLER_ENSURE(last.stream, Code::kInvalidState, "the {} event has never been recorded", which);
  return {};
}

}  // namespace

Result<Event> Device::create_event(const EventOptions& options, Site site) const {
  return on_device<DeviceState>(*this, site, [&](DeviceState& self) -> Result<Event> {
    TILLER_TRY_ASSIGN(auto event, make_on<EventState>(self));
    CUevent created = nullptr;
    TILLER_TRY(
        self.context->driver.cuEventCreate(&created, options.timing ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING));
    event->native = created;
    event->timing = options.timing;
    return Access::wrap<Event>(std::move(event));
  });
}

Result<bool> Event::ready(Site site) const {
  return on_device_relaxed<EventState>(*this, site, [](EventState& self) -> Result<bool> {
    const Lock lock(self.mutex);
    TILLER_TRY(self.last.require_uncaptured("ask whether an event is ready"));
    TILLER_TRY_ASSIGN(const bool ready, is_ready(self.context->driver.cuEventQuery, self.native));
    if (ready) self.last.saw_finish();
    return ready;
  });
}

Result<void> Event::wait(Deadline deadline, Site site) const {
  return on_device_relaxed<EventState>(*this, site, [&](EventState& self) -> Result<void> {
    const LastRecord last = self.last_record();
    TILLER_TRY(last.require_uncaptured("wait for an event"));
    Context& context = *self.context;
    const Driver& driver = context.driver;
    Result<void> done =
        wait_until(deadline, driver.cuEventQuery, driver.cuEventSynchronize, self.native, driver, context.idle_stream);
    // If another thread has recorded it again meanwhile, the wait may have been for that record.
    if (done && self.last_record().stream.get() == last.stream.get()) last.saw_finish();
    if (!done && done.error().is(Code::kTimedOut) && last.stream)
      context.pending.saw_time_out(*last.stream, last.position);
    return done;
  });
}

Result<double> Event::seconds_since(const Event& start, Site site) const {
  return on_device_relaxed<EventState>(*this, site, [&](EventState& self) -> Result<double> {
    TILLER_TRY_ASSIGN(const EventState* first, state_of<EventState>(start));
    TILLER_TRY(self.require_same_device("the start event", *first));
    TILLER_TRY(can_be_timed(*first, "start"));
    TILLER_TRY(can_be_timed(self, "end"));
    const auto& elapsed = self.context->driver.event_elapsed_time;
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
    TILLER_TRY_ASSIGN(EventState* const mark, state_of<EventState>(event));
    TILLER_TRY(self.require_same_device("the event", *mark));
    const Driver& driver = self.context->driver;
    LastRecord record;
    record.capture = Ref<Capture>::share(self.recording());
    if (!record.capture) {
      TILLER_TRY_ASSIGN(record.in_others_capture, is_captured(driver, self.native));
    }
    const Lock lock(mark->mutex);
    TILLER_TRY(driver.cuEventRecord(mark->native, self.native));
    if (!record.capture && !record.in_others_capture) {
      record.stream = self.progress;
      record.position = self.context->pending.add(*self.progress);
    }
    mark->last = std::move(record);
    return {};
  });
}

Result<void> Stream::wait_event(const Event& event, Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) -> Result<void> {
    TILLER_TRY_ASSIGN(EventState* const mark, state_of<EventState>(event));
    TILLER_TRY(self.require_same_driver("the event", *mark));
    const Lock lock(mark->mutex);
    // Waiting for a captured event is how a stream joins a capture.
    Capture* theirs = mark->last.open_capture();
    const Capture* ours = self.recording();
    TILLER_ENSURE(ours == nullptr || ours == theirs, Code::kInvalidState,
                  "a stream that is being captured can wait only for events that were recorded in the same capture");
    self.others_may_capture |= mark->last.in_others_capture;
    TILLER_TRY(theirs != ours ? theirs->join(self, mark->native)
                              : self.context->driver.cuStreamWaitEvent(self.native, mark->native, 0));
    self.queued();
    return {};
  });
}

}  // namespace tiller
