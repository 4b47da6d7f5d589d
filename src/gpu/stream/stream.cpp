// A Stream's life, and waiting for it.

#include "gpu/device/deadline.hpp"
#include "gpu/stream/stream_state.hpp"

namespace tiller {
namespace detail {

StreamState::~StreamState() {
  if (in_forked_child) return;
  if (began_capture) {  // The device was lost or reset.
    capture->mutex.lock();
    const Capture::Contents unused = capture->end();
    capture->mutex.unlock();
  }
  // If it could not be detached, nothing runs any more. Its launches stay suspects until someone has been told so.
  if (progress && !progress->dropped.exchange(true) && context->faults.lost()) context->pending.abandon(*progress);
  for (const Ref<CheckChannel>& graph_channel : watched) graph_channel->watcher = nullptr;
  for (const Ref<KernelName>& kernel : kernel_names) context->names.remove(kernel->name);
}

Result<void> StreamState::require_uncaptured(const char* what) {
  TILLER_TRY_ASSIGN(const bool captured, recording() != nullptr ? true : captured_by_others());
  return captured ? fail(refused_in_capture(what)) : Result<void>();
}

Result<void> StreamState::will_use(Allocation& allocation) {
  allocation.used_by(*context, recording() == nullptr ? progress.get() : nullptr);
  return will_use(static_cast<Object&>(allocation));
}

void StreamState::queued() {
  if (recording() == nullptr) context->pending.add(*progress);
}

Result<CheckChannel*> StreamState::channel_for_launch() {
  if (UNLIKELY(recording() != nullptr)) return capture->channel_for_launch();
  has_checks = true;
  if (!others_may_capture && !channel->needs_reopening()) return channel.get();
  TILLER_TRY_ASSIGN(const bool captured, captured_by_others());
  channel->lent_for_good |= captured;
  if (!captured) TILLER_TRY(channel->reopen(native));
  return channel.get();
}

Result<void> StreamState::watch(const Ref<CheckChannel>& graph_channel) {
  // The graph has one record, so a failure on two streams at once could not be told apart.
  const void* watcher = graph_channel->watcher;
  TILLER_ENSURE(watcher == nullptr || watcher == this, Code::kInvalidState,
                "this graph has kernel checks, and was last launched on another stream; wait for that stream first");
  if (watcher == nullptr) TILLER_TRY(watched.push(graph_channel));
  graph_channel->watcher = this;
  has_checks = true;
  return graph_channel->reopen(native);
}

Result<void> StreamState::collect_checks() {
  Result<void> result;
  const auto collect = [&](CheckChannel& from) {
    const Result<void> failure = from.collect();
    if (failure) return;
    ignore(from.reopen(native));  // If this fails, the next launch tries again.
    result = result ? failure : fail(result.error().with(note("another check failed too: {}", failure.error())));
  };
  collect(*channel);
  for (const Ref<CheckChannel>& graph_channel : watched) collect(*graph_channel);
  return result;
}

Result<void> StreamState::wait(Deadline deadline) {
  TILLER_TRY(require_uncaptured("wait for a stream"));
  const Driver& driver = context->driver;
  const uint64_t position = progress->queued();
  Result<void> done =
      wait_until(deadline, driver.cuStreamQuery, driver.cuStreamSynchronize, native, driver, context->idle_stream);
  if (!done) {
    // The late work may be another library's, so it is counted as one more piece.
    if (done.error().is(Code::kTimedOut)) context->pending.saw_time_out(*progress, context->pending.add(*progress));
    // A thread that left early often explains the fault that followed.
    const Result<void> checked = done.error().is(Code::kDeviceLost) ? collect_checks() : Result<void>();
    return checked ? done : fail(done.error().with(note("a check had failed before: {}", checked.error())));
  }
  progress->saw_finish(position);
  if (!has_checks) return {};
  Result<void> checked = collect_checks();
  // The channels may next be used on another stream, so reopening them must be over by then.
  if (!checked) ignore(driver.cuStreamSynchronize(native));
  for (const Ref<CheckChannel>& graph_channel : watched) graph_channel->watcher = nullptr;
  watched.clear();
  return checked;
}

Result<void> StreamState::wait_after_launch() {
  TILLER_TRY_ASSIGN(const bool captured, is_captured(context->driver, native));
  return captured ? Result<void>() : context->relaxed([&] { return wait({}); });
}

Result<void> StreamState::poll_checks() {
  if (watched.empty() && !channel->has_failure()) return {};
  TILLER_TRY_ASSIGN(const bool captured, is_captured(context->driver, native));
  if (captured) return {};  // The failure keeps until the capture is over.
  TILLER_TRY_ASSIGN(const bool idle, is_ready(context->driver.cuStreamQuery, native));
  return idle ? wait({}) : collect_checks();
}

// Pending callbacks may use the caller's memory, and a failed check must not go unheard.
Result<void> StreamState::wait_before_release(const Patience& patience) {
  const bool protects_caller = progress->pending_callbacks > 0;
  if (!protects_caller && !has_checks) return {};
  TILLER_TRY(detail::require_uncaptured(context->driver, native));
  const Patience::Level level = patience.level == Patience::kDrop ? Patience::kClose : patience.level;
  TILLER_TRY_ASSIGN(const bool waits, should_wait({level, patience.site}, protects_caller));
  TILLER_TRY_ASSIGN(const bool ends_now, waits ? true : is_ready(context->driver.cuStreamQuery, native));
  if (ends_now) {
    last_wait_ = first_failure(last_wait_, wait(patience.deadline));
    if (!last_wait_ && is_old_news(last_wait_.error())) return last_wait_;
    if (last_wait_ || last_wait_.error().is(Code::kKernelCheckFailed)) return {};
  }
  // Each channel now outlives the work by itself, and gives what it then holds to the handlers.
  queued();
  channel->unwatched_work = has_checks;
  for (const Ref<CheckChannel>& graph_channel : watched) graph_channel->unwatched_work = true;
  return {};
}

Result<bool> StreamState::settle(const Patience& patience) {
  if (!channel) return true;
  if (began_capture) {
    CUgraph graph = nullptr;
    Capture::Contents unused;
    const Result<void> ended = end_capture(graph, unused);
    if (began_capture) return fail(ended.error());
    if (ended) ignore(context->driver.cuGraphDestroy(graph));
  }
  TILLER_TRY(wait_before_release(patience).map_error(during("ending a stream")));
  const Lock lock(progress->mutex);
  Result<void> detached = context->pending.detach(*progress);
  // A borrowed stream may be destroyed as soon as this returns, so there is no later time to try again.
  if (!detached && !owned && !means_not_now(detached.error())) {
    TILLER_TRY(context->driver.cuStreamSynchronize(native));
    progress->saw_finish(progress->queued());
    detached = context->pending.detach(*progress);
  }
  TILLER_TRY(detached);
  progress->dropped = true;
  return true;
}

Result<void> StreamState::give_back() {
  const Result<void> destroyed = owned ? context->driver.cuStreamDestroy(native) : Result<void>();
  return first_failure(last_wait_, destroyed).map_error(during("ending a stream"));
}

}  // namespace detail

using namespace detail;

namespace {

Result<Stream> finish_stream(Ref<StreamState> stream) {
  constexpr size_t kUsualGraphs = 8;  // Captured ones with checks, between two waits. More cost an allocation.
  stream->others_may_capture = !stream->owned;
  stream->waits_after_launch = stream->runtime->waits_after_launch();
  TILLER_TRY(stream->watched.reserve(kUsualGraphs));
  TILLER_TRY_ASSIGN(stream->progress, make<StreamProgress>(stream->native));
  TILLER_TRY_ASSIGN(stream->channel, CheckChannel::open(*stream));
  return Access::wrap<Stream>(std::move(stream));
}

}  // namespace

Result<Stream> Device::create_stream(const StreamOptions& options, Site site) const {
  return on_device<DeviceState>(*this, site, [&](DeviceState& self) -> Result<Stream> {
    const int highest = self.context->properties.highest_stream_priority;
    TILLER_ENSURE(options.priority <= 0 && options.priority >= highest, Code::kArgumentOutOfRange,
                  "a stream's priority is {}, and this device's run from {} (the most urgent) to 0", options.priority,
                  highest);
    TILLER_TRY_ASSIGN(auto stream, make_on<StreamState>(self));
    TILLER_TRY(
        self.context->driver.cuStreamCreateWithPriority(&stream->native, CU_STREAM_NON_BLOCKING, options.priority));
    stream->owned = true;
    return finish_stream(std::move(stream));
  });
}

Result<Stream> Device::wrap_stream(NativeStream native, Site site) const {
  return on_device<DeviceState>(*this, site, [&](DeviceState& self) -> Result<Stream> {
    CUcontext context = nullptr;
    TILLER_TRY(self.context->driver.cuStreamGetCtx(native, &context).map_error([](const Error& error) {
      return error.is(Code::kInvalidArgument) ? reclassified(error, Code::kInvalidInterop) : error;
    }));
    TILLER_ENSURE(context == self.context->native, Code::kInvalidInterop,
                  "the stream belongs to another device, or to a context that is not device {}'s primary one",
                  self.context->ordinal);
    TILLER_TRY_ASSIGN(auto stream, make_on<StreamState>(self));
    stream->native = native;
    return finish_stream(std::move(stream));
  });
}

// Any thread may call this, so it asks the driver about captures, and reads nothing that the stream's user changes.
Result<bool> Stream::ready(Site site) const {
  return on_device_relaxed<StreamState>(*this, site, [](StreamState& self) -> Result<bool> {
    const Lock lock(self.progress->mutex);
    TILLER_TRY_ASSIGN(const bool captured, is_captured(self.context->driver, self.native));
    if (captured) return fail(refused_in_capture("ask whether a stream is ready"));
    const uint64_t position = self.progress->queued();
    TILLER_TRY_ASSIGN(const bool ready, is_ready(self.context->driver.cuStreamQuery, self.native));
    if (ready && self.native != CU_STREAM_PER_THREAD) self.progress->saw_finish(position);
    return ready;
  });
}

Result<void> Stream::wait(Deadline deadline, Site site) const {
  TILLER_TRY(on_device_relaxed<StreamState>(*this, site, [&](StreamState& self) { return self.wait(deadline); }));
  if (deadline.is_never()) Access::peek<StreamState>(*this)->context->dropped.release_finished();
  return {};
}

Result<void> Stream::poll_checks(Site site) const {
  return on_device_relaxed<StreamState>(*this, site, [](StreamState& self) { return self.poll_checks(); });
}

Result<Checks> Stream::checks(std::string_view kernel_name, Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) -> Result<Checks> {
    auto& names = self.kernel_names;
    const auto* known =
        std::find_if(names.begin(), names.end(), [&](const auto& one) { return one->text.view() == kernel_name; });
    if (known == names.end()) {
      TILLER_TRY_ASSIGN(auto added, make<StreamState::KernelName>());
      TILLER_TRY_ASSIGN(added->text, String::from(kernel_name));
      TILLER_TRY(names.push(std::move(added)));
      known = &names.back();
    }
    const NameId name =
        kernel_name.empty() ? NameId::kNone : self.context->names.add((*known)->name, "", (*known)->text);
    TILLER_TRY_ASSIGN(const CheckChannel* channel, self.channel_for_launch());
    return channel->checks_for({name, site});
  });
}

NativeStream Stream::native() const { return *this ? Access::peek<StreamState>(*this)->native : nullptr; }

Result<void> Stream::close(Site site) { return close_handle<StreamState>(*this, site); }

Result<void> Stream::close_by(Deadline deadline, Site site) {
  return close_handle<StreamState>(*this, site, Patience::kFull, deadline);
}

}  // namespace tiller
