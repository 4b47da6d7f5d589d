// The host's side of TILLER_CHECK: lending a lane's record to kernels, and turning what they wrote into an Error.
#pragma once

#include <atomic>

#include "gpu/device/device_state.hpp"

namespace tiller::detail {

// A lane, for as long as work that may write to it is pending.
class LaneLease : public Object {
 public:
  // The context must be current.
  [[nodiscard]] static Result<Ref<LaneLease>> take(DeviceState& device);

  explicit LaneLease(DeviceState& device) : device_(Ref<DeviceState>::share(&device)) {}
  ~LaneLease();

  Lane& lane() const { return *lane_; }

  bool has_failure() const { return __atomic_load_n(&lane_->record->published, __ATOMIC_ACQUIRE) != 0; }

  // Takes the recorded failure, if there is one. No other can be recorded until reopen().
  [[nodiscard]] Result<void> collect();

  // Lets the work that is queued on `stream` after this record a failure.
  [[nodiscard]] Result<void> reopen(CUstream stream) const {
    return __builtin_expect(lane_->still_claimed.load(std::memory_order_relaxed), 0) ? clear_claim(stream)
                                                                                     : Result<void>();
  }

  // For a captured graph, whose kernels cannot be told where each replay came from.
  void note_replay(Site site);

  // The stream that such a graph was last launched on, until its next wait.
  std::atomic<const void*> watcher = nullptr;
  bool lent_for_good = false;  // Another library's graph refers to the lane, so it is never reused.

 private:
  Result<void> clear_claim(CUstream stream) const;

  const Ref<DeviceState> device_;
  Lane* lane_ = nullptr;
  std::atomic<const char*> replay_file_ = nullptr;
  std::atomic<uint32_t> replay_line_ = 0;
};

}  // namespace tiller::detail
