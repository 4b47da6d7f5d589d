// What a Stream holds.
#pragma once

#include <atomic>

#include "gpu/launch/checks.hpp"
#include "gpu/memory/allocation.hpp"
#include "gpu/stream/capture.hpp"

namespace tiller::detail {

// Its functions need the context to be current, and are for the one thread that is using the stream.
struct StreamState : DriverObject {
  static constexpr const char* kPublicName = "Stream";

  using DriverObject::DriverObject;
  ~StreamState();

  // Tiller's capture that this stream is part of, or null. Another thread may have ended it.
  [[gnu::always_inline]] Capture* recording() {
    if (UNLIKELY(capture) && capture->has_ended()) capture = {};
    return capture.get();
  }

  [[nodiscard]] Result<bool> captured_by_others() const {
    return others_may_capture ? is_captured(context->driver, native) : false;
  }

  // Fails with kInvalidState, "cannot WHAT during a capture", whoever is capturing.
  [[nodiscard]] Result<void> require_uncaptured(const char* what);

  // Call these before queuing work that uses an object, and queued() afterwards, even if that failed part of the way.
  [[nodiscard]] Result<void> will_use(Object& object) {
    return recording() != nullptr ? capture->keep(object) : Result<void>();
  }
  [[nodiscard]] Result<void> will_use(Allocation& allocation);
  void queued();

  // The same for a kernel or a graph, which a fault may be blamed on.
  [[nodiscard, gnu::always_inline]] Result<void> launched(NameId name, Site site) {
    if (UNLIKELY(recording() != nullptr)) return {};
    progress->suspect(name, site, context->pending.add(*progress));
    return UNLIKELY(waits_after_launch) ? wait_after_launch() : Result<void>();
  }

  // The channel for kernels with checks that are about to be queued.
  [[nodiscard]] Result<CheckChannel*> channel_for_launch();

  // Makes the next wait report the failed checks of a captured graph that is about to be queued.
  [[nodiscard]] Result<void> watch(const Ref<CheckChannel>& graph_channel);

  // These two also need the thread to be relaxed.
  [[nodiscard]] Result<void> wait(Deadline deadline);
  [[nodiscard]] Result<void> poll_checks();

  // Ends the capture that began here, unless the driver fails and goes on with it. `graph` is null after a failure.
  [[nodiscard]] Result<void> end_capture(CUgraph& graph, Capture::Contents& contents);

  Result<bool> settle(const Patience& patience);
  Result<void> give_back();

  struct KernelName : Object {
    String text;
    Name name;
  };

  CUstream native = nullptr;
  bool owned = false;
  bool others_may_capture = false;  // It is borrowed, or has waited for an event from another library's capture.
  bool waits_after_launch = false;
  bool has_checks = false;  // Something that may fail a check has been queued, at some time.
  bool began_capture = false;
  Ref<StreamProgress> progress;
  Ref<Capture> capture;
  Ref<CheckChannel> channel;
  Vector<Ref<CheckChannel>> watched;
  Vector<Ref<KernelName>> kernel_names;  // That Stream::checks was given.

 private:
  Result<void> wait_after_launch();
  Result<void> collect_checks();
  Result<void> wait_before_release(const Patience& patience);

  Result<void> last_wait_;  // What settle() found, for give_back() to return.
};

}  // namespace tiller::detail
