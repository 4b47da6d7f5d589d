// A capture that Tiller began. The streams and events that were drawn into it share it, and each finds out for itself
// that it has ended.
#pragma once

#include <atomic>

#include "gpu/launch/checks.hpp"

namespace tiller::detail {

struct StreamState;

[[gnu::cold]] Error refused_in_capture(const char* what);

class Capture : public Object {
 public:
  // What the graph will need.
  struct Contents {
    Vector<Ref<Object>> kept;
    Vector<Ref<StreamState>> joined;  // Only until the capture has ended.
    Ref<CheckChannel> channel;        // For the captured kernels' checks, since a replay may be on any stream.
    bool has_checks = false;
    bool has_callbacks = false;
  };

  bool has_ended() const { return ended_; }

  // Streams that have joined may call these from several threads.
  [[nodiscard]] Result<void> keep(Object& object);
  [[nodiscard]] Result<CheckChannel*> channel_for_launch();
  void note_callback();

  // Makes the stream wait for an event that was recorded here, which draws it in unless the capture has ended.
  [[nodiscard]] Result<void> join(StreamState& stream, CUevent event);

  // The caller holds `mutex`.
  Contents end();

  Mutex mutex;  // Held around the driver's calls too, so that both agree on whether the capture is over.
  Contents contents;

 private:
  std::atomic<bool> ended_ = false;
};

}  // namespace tiller::detail
