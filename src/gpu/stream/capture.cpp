// Capturing a stream into a graph.

#include "gpu/graph/graph_state.hpp"

namespace tiller {
namespace detail {

Error Capturable::refused_in_capture(const char* what) {
  return make_error(Code::kInvalidState, "cannot {} during a capture, in which nothing runs", what)
      .with(hint("do it before the capture begins or after it ends; the capture is still whole"));
}

Result<void> Capture::keep(Object& object) {
  const Lock lock(mutex_);
  return kept.push(Ref<Object>::share(&object));
}

Result<void> Capture::join(Capturable& member) {
  {
    const Lock lock(mutex_);
    TILLER_TRY(members_.push(Ref<Capturable>::share(&member)));
  }
  const Lock lock(member.query_mutex);
  member.capture = this;
  return {};
}

void Capture::end() {
  for (const Ref<Capturable>& member : members_) {
    Capture* expected = this;
    member->capture.compare_exchange_strong(expected, nullptr);
  }
  members_.clear();
  capture_ends();
}

Result<void> StreamState::end_capture(CUgraph& graph) {
  Result<void> ended = device->driver.cuStreamEndCapture(native, &graph);
  // The driver ends a capture even when it fails, as a rule. If it has not, neither do we, and it can be tried again.
  if (ended || usable_now(device->driver, native)) forget_capture();
  return ended;
}

void StreamState::forget_capture() {
  capture = nullptr;
  ends_capture = false;
  std::exchange(own_capture, {})->end();
}

}  // namespace detail

using namespace detail;

namespace {

Result<Graph> instantiate(DeviceState& device, Capture& capture, CUgraph definition) {
  TILLER_TRY_ASSIGN(auto graph, make_on<GraphState>(device));
  TILLER_TRY_ASSIGN(graph->label, device.labels.intern("a captured graph"));
  CUgraphExec executable = nullptr;
  TILLER_TRY(device.relaxed([&] { return device.driver.cuGraphInstantiateWithFlags(&executable, definition, 0); }));
  graph->executable = executable;
  graph->kept = std::move(capture.kept);
  graph->needs_idle_device = capture.has_callbacks;
  if (capture.has_checks) graph->lease = capture.lease;
  return Access::wrap<Graph>(std::move(graph));
}

}  // namespace

Result<void> Stream::begin_capture(Site site) const {
  return on_device<StreamState>(*this, site, [](StreamState& self) -> Result<void> {
    TILLER_ENSURE(self.capture == nullptr, Code::kInvalidState, "this stream is already being captured");
    TILLER_ENSURE(self.native != nullptr && self.native != CU_STREAM_LEGACY, Code::kInvalidState,
                  "the legacy default stream cannot be captured; create a stream");
    TILLER_TRY_ASSIGN(auto capture, make<Capture>());
    TILLER_TRY_ASSIGN(capture->lease, LaneLease::take(*self.device));
    self.device->forget_capture_violation();
    capture_begins();
    self.own_capture = capture;
    self.ends_capture = true;
    Result<void> begun;
    {
      const Lock lock(self.query_mutex);
      // Relaxed, so that the capture does not forbid what other code does meanwhile, and may end on another thread.
      begun = self.device->driver.cuStreamBeginCapture(self.native, CU_STREAM_CAPTURE_MODE_RELAXED);
      self.capture = capture.get();
    }
    if (!begun) self.forget_capture();
    return begun;
  });
}

Result<Graph> Stream::end_capture(Site site) const {
  Result<Graph> graph = on_device<StreamState>(*this, site, [](StreamState& self) -> Result<Graph> {
    TILLER_ENSURE(self.own_capture, Code::kInvalidState, "no capture was begun on this stream");
    const Ref<Capture> capture = self.own_capture;
    CUgraph definition = nullptr;
    TILLER_TRY(self.end_capture(definition));
    Result<Graph> made = instantiate(*self.device, *capture, definition);
    ignore(self.device->driver.cuGraphDestroy(definition));
    return made;
  });
  retire_waiting();
  return graph;
}

}  // namespace tiller
