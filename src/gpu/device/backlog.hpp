// The work that Tiller has queued on a device, and not seen finish.
//
// Whatever is given back to the driver or to its owner waits for this first. cuMemFree and cuModuleUnload do not
// promise to wait, and cuCtxSynchronize would ruin any capture that another library has under way.
#pragma once

#include <atomic>

#include "core/mutex.hpp"
#include "core/vector.hpp"
#include "runtime/driver.hpp"

namespace tiller::detail {

// Whether anyone is capturing the stream, or a blocking one that it would wait for.
[[nodiscard]] Result<bool> is_captured(const Driver& driver, CUstream stream);

// For a dispose(): fails, in a way that means_not_now(), only if the stream cannot be used just now. Any other failure
// is left for the next call to meet.
[[nodiscard]] Result<void> usable_now(const Driver& driver, CUstream stream);

// Each function that takes the driver needs the context to be current.
class Backlog {
 public:
  struct Queue {
    CUstream stream = nullptr;
    std::atomic<bool> busy = false;  // Work was queued since the last wait that succeeded.
    Queue* next = nullptr;
  };

  void add(Queue& queue);
  void remove(Queue& queue);

  // For a stream that is going away: remembers where its work ends, without waiting for it.
  [[nodiscard]] Result<void> outlive(const Driver& driver, Queue& queue);

  // Waits for all of it. Fails as usable_now() does if a stream cannot be waited for yet.
  [[nodiscard]] Result<void> settle(const Driver& driver);

 private:
  Result<void> mark(const Driver& driver, const Queue& queue);
  Result<void> mark_all(const Driver& driver);
  CUevent take_mark();

  Mutex settling_;  // A second thread must not take the first's progress for the end of the work.
  Mutex mutex_;
  Queue* queues_ = nullptr;
  Vector<CUevent> marks_;
  bool unmarked_work_ = false;  // Only waiting for the whole context will do.
};

}  // namespace tiller::detail
