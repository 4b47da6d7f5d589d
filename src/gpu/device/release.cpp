#include "gpu/device/release.hpp"

#include "gpu/device/context.hpp"

namespace tiller::detail {
namespace {

// Set while this thread works through a list, so that the drops which that causes do not start on it again.
TILLER_THREAD_LOCAL bool releasing_dropped = false;

Result<bool> await_work_in(Context& context, const DriverObject& object, const Patience& patience,
                           bool protects_caller) {
  using Markers = PendingWork::Markers;
  TILLER_TRY_ASSIGN(const bool waits, object.should_wait(patience, protects_caller));
  if (waits) {
    TILLER_TRY(context.pending.wait_for(object.dropped_at, patience.deadline));
    if (patience.deadline.is_never() || protects_caller) return true;
  }
  // A release that may block would wait for later work too, so it needs an idle device.
  return object.release_may_block ? context.pending.finished_before(this_moment(), Markers::kLeaveNone)
                                  : context.pending.finished_before(object.dropped_at, Markers::kLeave);
}

// Whether the object has gone. If not, it is among the DroppedObjects.
bool try_release(DriverObject& object, const Patience& patience, Result<void>& result) {
  const SparedInjectedLoss spared;
  bool settled = false;
  if (!in_host_callback && !(NoBlocking::in_force() && object.release_may_block)) {
    result = object.context->run_relaxed(patience.site, [&]() -> Result<void> {
      TILLER_TRY_ASSIGN(settled, object.functions->settle(object, patience));
      return settled ? object.functions->give_back(object) : Result<void>();
    });
  }
  if (!result && means_not_now(result.error())) {
    result = {};
    settled = false;
  }
  // After a fault, a reset or the driver's exit, nothing runs any more.
  if (!settled && (result || !is_old_news(result.error()))) {
    const Ref<Context> context = object.context;
    const Ref<RuntimeState> runtime = std::move(object.runtime);
    context->dropped.add(object);
    return false;
  }
  // A site with no line is a destructor or a C function, whose caller may be a finaliser with no use for the code.
  if (!result && patience.site.line == 0 && !is_old_news(result.error()) && !result.error().is(Code::kTimedOut)) {
    object.handlers->report(result.error());
  }
  object.functions->free_host(&object);
  return true;
}

}  // namespace

bool is_old_news(const Error& error) {
  return error.is(Code::kDeviceLost) || is_driver_status(error, CUDA_ERROR_DEINITIALIZED) ||
         is_driver_status(error, CUDA_ERROR_CONTEXT_IS_DESTROYED);
}

Result<bool> DriverObject::should_wait(const Patience& patience, bool protects_caller) const {
  if (patience.level == Patience::kNone) return false;
  if (patience.level == Patience::kFull || (protects_caller && !put_off)) return true;
  if (patience.level == Patience::kDrop) return false;
  return context->pending.is_overdue().map([](bool overdue) { return !overdue; });
}

Result<bool> DriverObject::await_work(const Patience& patience, bool protects_caller) const {
  Result<bool> done = await_work_in(*context, *this, patience, protects_caller);
  if (!used_by_peer) return done;
  for (auto peer = Context::next_open(nullptr); peer && done && *done; peer = Context::next_open(peer.get())) {
    if (peer.get() == context.get()) continue;
    done = peer->run_relaxed(kInDestructor, [&] { return await_work_in(*peer, *this, patience, protects_caller); });
    if (!done && is_old_news(done.error())) done = true;
  }
  return done;
}

Result<void> release_object(DriverObject* object, const Patience& patience) {
  Result<void> result;
  if (in_forked_child) {
    object->functions->free_host(object);
    return result;
  }
  // The Runtime is held so that it, and not this object, is the last to let go of the context.
  const Ref<RuntimeState> runtime = object->runtime;
  Context& context = *object->context;
  const bool may_block = object->release_may_block;
  object->dropped_at = this_moment();
  if (try_release(*object, patience, result) && runtime) {
    may_block ? context.dropped.release_finished() : context.dropped.release_quick_ones();
  }
  return result;
}

void drop_object(Object* object) {
  ignore(release_object(static_cast<DriverObject*>(object), {Patience::kDrop, kInDestructor}));
}

Result<void> close_object(DriverObject* object, const Patience& patience) {
  const bool last = object != nullptr && object->references.fetch_sub(1, std::memory_order_acq_rel) == 1;
  return last ? release_object(object, patience) : Result<void>();
}

void DroppedObjects::add(DriverObject& object) {
  const Lock lock(mutex_);
  object.put_off = true;
  (object.release_may_block ? blocking_ : quick_).push_back(object);
  ++count_;
  bytes_ += object.bytes;
}

bool DroppedObjects::release_from(LinkedList<DriverObject>& list, const Patience& patience) {
  if (empty() || driver_is_forbidden() || (releasing_dropped && patience.level == Patience::kNone)) return false;
  const bool was_releasing = std::exchange(releasing_dropped, true);
  bool released_any = false;
  // What cannot go yet returns to the end of the list, so the turns are counted.
  for (size_t turns = count_; turns > 0; --turns) {
    DriverObject* object = nullptr;
    {
      const Lock lock(mutex_);
      if ((object = list.pop_front()) == nullptr) break;
      --count_;
      bytes_ -= object->bytes;
    }
    Result<void> reported;
    const bool released = try_release(*object, patience, reported);
    released_any |= released;
    if (!released && (patience.level == Patience::kNone || patience.deadline.nanoseconds_left() <= 0)) break;
  }
  releasing_dropped = was_releasing;
  return released_any;
}

void DroppedObjects::release_quick_ones() { release_from(quick_, {Patience::kNone, kInDestructor}); }

void DroppedObjects::release_finished() {
  release_from(blocking_, {Patience::kNone, kInDestructor});
  release_quick_ones();
}

bool DroppedObjects::release_all(const Patience& patience) {
  const bool released = release_from(blocking_, patience);
  return release_from(quick_, patience) || released;
}

Error DroppedObjects::with_note(const Error& error) const {
  if (bytes_ == 0) return error;
  return error.with(note("{} that was dropped is still waiting for pending work to finish", Bytes{bytes_}));
}

}  // namespace tiller::detail
