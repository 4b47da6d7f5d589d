// The host's side of TILLER_CHECK: lending a slot to kernels, and turning what they wrote there into an Error.
#pragma once

#include <atomic>

#include "gpu/device/context.hpp"

namespace tiller::detail {

// Which launch a Checks is for.
struct LaunchIdentity {
  NameId kernel;
  Site site;
  NameId graph = NameId::kNone;  // With `step`, for a step of a module's graph.
  uint16_t step = 0;
};

// A slot, for as long as a stream or a captured graph may write to it.
class CheckChannel : public DriverObject {
 public:
  // The context must be current.
  [[nodiscard]] static Result<Ref<CheckChannel>> open(const OnDevice& parent);

  using DriverObject::DriverObject;
  ~CheckChannel();

  Checks checks_for(const LaunchIdentity& launch) const;

  bool has_failure() const { return __atomic_load_n(&slot_->record->published, __ATOMIC_ACQUIRE) != 0; }

  // Takes the recorded failure, if there is one. No other can be recorded until reopen().
  [[nodiscard]] Result<void> collect();

  bool needs_reopening() const { return slot_->still_claimed.load(std::memory_order_relaxed); }

  // Lets the work that is queued on `stream` after this record a failure.
  [[nodiscard]] Result<void> reopen(CUstream stream) const;

  // For a captured graph, whose kernels cannot be told where each replay came from.
  void note_replay(Site site);

  Result<bool> settle(const Patience& patience) const { return unwatched_work ? await_work(patience) : true; }
  Result<void> give_back() { return slot_ != nullptr ? collect() : Result<void>(); }

  std::atomic<const void*> watcher = nullptr;  // The stream that last launched such a graph, until its next wait.
  std::atomic<bool> unwatched_work = false;    // A stream was dropped while its work could still write here.
  bool lent_for_good = false;                  // Another library's graph refers to the slot, so it is never reused.

 private:
  CheckSlot* slot_ = nullptr;
  std::atomic<const char*> replay_file_ = nullptr;
  std::atomic<uint32_t> replay_line_ = 0;
};

}  // namespace tiller::detail
