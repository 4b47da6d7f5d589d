// What a Stream and an Event hold.
#pragma once

#include <atomic>

#include "gpu/device/device_state.hpp"
#include "gpu/launch/checks.hpp"
#include "gpu/memory/allocation.hpp"

namespace tiller::detail {

class Capture;

// A stream or an event, which can be drawn into a capture. It must not be queried then, or the capture is ruined.
struct Capturable : DeviceResource {
  using DeviceResource::DeviceResource;

  // Fails with kInvalidState: "cannot WHAT while ...".
  [[nodiscard]] Result<void> not_capturing(const char* what) const {
    if (__builtin_expect(capture.load(std::memory_order_relaxed) == nullptr, 1)) return {};
    return fail(refused_in_capture(what));
  }
  [[gnu::cold]] static Error refused_in_capture(const char* what);

  std::atomic<Capture*> capture = nullptr;
  Mutex query_mutex;  // Keeps another thread's ready() apart from the moment of joining.
};

// A capture under way. It holds all that the graph will need to keep alive.
class Capture : public Object {
 public:
  // Streams that have joined may be used from several threads.
  [[nodiscard]] Result<void> keep(Object& object);

  // Keeps a stream or an event, and marks it as captured until end().
  [[nodiscard]] Result<void> join(Capturable& member);

  // Lets the members go, and resources be destroyed again.
  void end();

  Vector<Ref<Object>> kept;
  Ref<LaneLease> lease;  // For the captured kernels' checks, since a replay may be on any stream.
  std::atomic<bool> has_checks = false;
  std::atomic<bool> has_callbacks = false;

 private:
  Mutex mutex_;
  Vector<Ref<Capturable>> members_;
};

// Owns a native stream, which pool memory needs after the Stream has gone.
struct StreamOwner : DeviceResource {
  using DeviceResource::DeviceResource;

  Result<void> dispose(Site site);

  CUstream native = nullptr;
};

struct StreamState : Capturable {
  static constexpr const char* kPublicName = "Stream";

  StreamState(DeviceState& parent, CUstream stream);
  ~StreamState();

  // The functions below need the context to be current.

  // As not_capturing(), and also refuses while another library is capturing a borrowed stream.
  [[nodiscard]] Result<void> runs_at_once(const char* what) const;

  // Call before queuing work that uses an object.
  [[nodiscard]] Result<void> will_use(Object& object) {
    queue.busy.store(true, std::memory_order_relaxed);
    Capture* recording = capture.load(std::memory_order_relaxed);
    return __builtin_expect(recording == nullptr, 1) ? Result<void>() : recording->keep(object);
  }
  [[nodiscard]] Result<void> will_use(Allocation& allocation) {
    // What is captured may be replayed on any stream.
    allocation.used_on(*device, capture.load(std::memory_order_relaxed) == nullptr ? native : CU_STREAM_PER_THREAD);
    return will_use(static_cast<Object&>(allocation));
  }

  // The Checks for a kernel that is about to be queued.
  [[nodiscard]] Result<Checks> checks_for(Label label, Site site);

  // Makes the next wait report the failed checks of a captured graph that is about to be queued.
  [[nodiscard]] Result<void> watch(const Ref<LaneLease>& graph_lease);

  [[nodiscard]] Result<void> wait(Deadline deadline);
  [[nodiscard]] Result<void> poll_checks();

  // Stops the driver's capture and Tiller's. `graph` may be null afterwards.
  [[nodiscard]] Result<void> end_capture(CUgraph& graph);
  void forget_capture();  // Stops only Tiller's.

  Result<void> dispose(Site site);

  const CUstream native;
  Ref<StreamOwner> owner;  // Empty if it is borrowed.
  Backlog::Queue queue;
  bool has_checks = false;     // Something that may fail a check has been queued, at some time.
  bool has_callbacks = false;  // Likewise.
  Ref<LaneLease> lease;
  Lane* lane = nullptr;
  Vector<Ref<LaneLease>> watched;
  Ref<Capture> own_capture;  // If it began here.

 private:
  Result<bool> captured_by_others() const;
  Result<void> collect_checks();
  void stop_watching();
};

// The context must be current.
[[nodiscard]] Result<Stream> make_stream(DeviceState& device, CUstream native, Ref<StreamOwner> owner);

struct EventState : Capturable {
  static constexpr const char* kPublicName = "Event";

  using Capturable::Capturable;

  Result<void> dispose(Site site);

  CUevent native = nullptr;
  bool timing = false;
  std::atomic<bool> recorded = false;
};

}  // namespace tiller::detail
