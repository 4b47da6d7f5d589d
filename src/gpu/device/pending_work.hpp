// The work that Tiller has queued in a context, and has not seen finish.
//
// Whatever goes back to the driver or to its owner waits for this first. cuMemFree and cuModuleUnload do not promise to
// wait, and cuCtxSynchronize would ruin any capture that is under way.
#pragma once

#include <atomic>

#include "core/linked_list.hpp"
#include "core/object.hpp"
#include "gpu/device/suspects.hpp"
#include "runtime/driver.hpp"
#include "tiller/deadline.hpp"

namespace tiller::detail {

// A point in the life of the process. Later ones are larger.
enum class Moment : uint64_t {};
Moment this_moment();

// Whether anyone is capturing the stream, or a blocking one that it would wait for.
[[nodiscard]] Result<bool> is_captured(const Driver& driver, CUstream stream);

// Fails, in a way that means_not_now(), if so.
[[nodiscard]] Result<void> require_uncaptured(const Driver& driver, CUstream stream);

// Whether an Error says only that this is the wrong time: another library is capturing, or is in a host callback.
bool means_not_now(const Error& error);

// How far one stream has got, counted in the calls that queued its work. It outlives the stream while any is pending.
class StreamProgress : public Object, public Link {
 public:
  explicit StreamProgress(CUstream stream) : native(stream) {}

  uint64_t queued() const { return queued_; }
  bool is_finished() const { return finished_ >= queued_; }

  // What a wait or a query has found out, on any thread.
  void saw_finish(uint64_t position) { raise(finished_, position); }

  [[gnu::always_inline]] void suspect(NameId name, Site site, uint64_t position) {
    suspects_.add(name, site, position, finished_);
  }

  const CUstream native;
  std::atomic<uint32_t> pending_callbacks = 0;
  std::atomic<bool> dropped = false;  // `native` may no longer be used.

  // Held while the stream enters a capture or is dropped, and by another thread that uses it. Querying a stream that
  // has just been captured would ruin the capture.
  Mutex mutex;

 private:
  friend class PendingWork;

  static void raise(std::atomic<uint64_t>& position, uint64_t to);

  // The per-thread handle means another stream on each thread. The legacy stream is ordered after all of those.
  CUstream observed() const { return native == CU_STREAM_PER_THREAD ? CU_STREAM_LEGACY : native; }

  std::atomic<uint64_t> queued_ = 0;
  std::atomic<uint64_t> finished_ = 0;
  std::atomic<uint64_t> overdue_ = 0;  // The furthest position that a wait has timed out on.
  std::atomic<bool> listed_ = false;
  StreamProgress* next_arrival_ = nullptr;
  Suspects suspects_;

  // The rest is guarded by the mutex of the PendingWork.
  Moment clear_before_ = this_moment();  // All that was queued before this has finished.
  CUevent marker_ = nullptr;             // Follows the first `marked_` pieces of work: all from before `marked_at_`.
  uint64_t marked_ = 0;
  Moment marked_at_{};
};

// The functions that can fail need the context to be current, and relaxed.
class PendingWork {
 public:
  explicit PendingWork(const Driver& driver) : driver_(driver) {}
  ~PendingWork();

  // Call it after the driver has taken the work, and while what the work uses is still held. Gives its position.
  [[gnu::always_inline]] uint64_t add(StreamProgress& stream) {
    const uint64_t position = ++stream.queued_;
    if (!stream.listed_) announce(stream);
    return position;
  }

  // Notes that a wait gave up on the stream's work, as far as `position`.
  void saw_time_out(StreamProgress& stream, uint64_t position);

  // Records an event that stands for the stream's work from now on, for a stream that is about to be captured or
  // destroyed.
  [[nodiscard]] Result<void> detach(StreamProgress& stream);

  // Stops following a stream of a lost device, which can no longer be asked. It needs no context.
  void abandon(StreamProgress& stream);

  // Whether all that was queued before `moment` has finished. It stops at the first stream that says no, and forgets
  // those that say yes, so its driver calls are constant on average. A stream that is never idle says yes only to a
  // caller that has left a marker in it.
  enum class Markers { kLeaveNone, kLeave };
  [[nodiscard]] Result<bool> finished_before(Moment moment, Markers markers);

  [[nodiscard]] Result<void> wait_for(Moment moment, Deadline deadline);

  // Whether work that a wait has timed out on is still pending.
  [[nodiscard]] Result<bool> is_overdue();

  void list_suspects(String& lines, const Names& names);

 private:
  void announce(StreamProgress& stream);

  // These need the mutex.
  void take_arrivals();
  Result<void> poll(StreamProgress& stream, Markers markers);
  Result<void> mark(StreamProgress& stream);
  void forget_if_finished(StreamProgress& stream);

  const Driver& driver_;
  std::atomic<StreamProgress*> arrivals_ = nullptr;  // On their way into `busy_`, since a launch takes no lock.
  std::atomic<bool> may_be_overdue_ = false;
  Mutex mutex_;
  LinkedList<StreamProgress> busy_;  // Holds a reference to each.
};

}  // namespace tiller::detail
