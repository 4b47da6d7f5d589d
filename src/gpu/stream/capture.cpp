#include "gpu/stream/capture.hpp"

#include "gpu/graph/graph_state.hpp"

namespace tiller {
namespace detail {
namespace {

// A stream cannot be queried while it is captured, so its earlier work is given a marker first.
template <class Enter>
Result<void> enter_capture(StreamState& stream, Capture& capture, const Enter& enter) {
  Context& context = *stream.context;
  const Lock lock(stream.progress->mutex);
  TILLER_TRY(context.relaxed([&] { return context.pending.detach(*stream.progress); }));
  TILLER_TRY(enter());
  stream.capture = Ref<Capture>::share(&capture);
  return {};
}

Result<Graph> instantiate(const StreamState& stream, Capture::Contents& contents, CUgraph definition) {
  TILLER_TRY_ASSIGN(auto graph, make_on<GraphState>(stream));
  CUgraphExec executable = nullptr;
  TILLER_TRY(stream.context->driver.cuGraphInstantiateWithFlags(&executable, definition, 0));
  graph->executable = executable;
  graph->name = stream.context->names.add(stream.context->captured_graph_name, "", "a captured graph");
  graph->kept = std::move(contents.kept);
  graph->has_callbacks = contents.has_callbacks;
  if (contents.has_checks) graph->channel = std::move(contents.channel);
  return Access::wrap<Graph>(std::move(graph));
}

}  // namespace

Error refused_in_capture(const char* what) {
  return make_error(Code::kInvalidState, "cannot {} during a capture, in which nothing runs", what)
      .with(hint("do it before the capture begins or after it ends; the capture is still whole"));
}

Result<void> Capture::keep(Object& object) {
  const Lock lock(mutex);
  return ended_ ? Result<void>() : contents.kept.push(Ref<Object>::share(&object));
}

Result<CheckChannel*> Capture::channel_for_launch() {
  const Lock lock(mutex);
  TILLER_ENSURE(!ended_, Code::kInvalidState, "another thread ended the capture during this launch");
  contents.has_checks = true;
  return contents.channel.get();
}

void Capture::note_callback() {
  const Lock lock(mutex);
  contents.has_callbacks = true;
}

Result<void> Capture::join(StreamState& stream, CUevent event) {
  const auto wait = [&] { return stream.context->driver.cuStreamWaitEvent(stream.native, event, 0); };
  const Lock lock(mutex);
  if (ended_) return wait();
  TILLER_TRY(contents.joined.reserve(contents.joined.size() + 1));
  TILLER_TRY(enter_capture(stream, *this, wait));
  return contents.joined.push(Ref<StreamState>::share(&stream));
}

Capture::Contents Capture::end() {
  ended_ = true;
  return std::move(contents);
}

Result<void> StreamState::end_capture(CUgraph& graph, Capture::Contents& contents) {
  const Lock lock(capture->mutex);
  Result<void> ended = context->driver.cuStreamEndCapture(native, &graph);
  // The driver ends a capture even when it fails, as a rule. If it has not, neither do we, and it can be tried again.
  if (!ended && !is_old_news(ended.error()) && is_captured(context->driver, native).value_or(true)) return ended;
  began_capture = false;
  contents = capture->end();
  return ended;
}

}  // namespace detail

using namespace detail;

Result<void> Stream::begin_capture(Site site) const {
  return on_device<StreamState>(*this, site, [](StreamState& self) -> Result<void> {
    TILLER_ENSURE(self.recording() == nullptr, Code::kInvalidState, "this stream is already being captured");
    TILLER_ENSURE(self.native != nullptr && self.native != CU_STREAM_LEGACY, Code::kInvalidState,
                  "the legacy default stream cannot be captured; create a stream");
    TILLER_TRY_ASSIGN(auto capture, make<Capture>());
    TILLER_TRY_ASSIGN(capture->contents.channel, CheckChannel::open(self));
    self.context->faults.forget_capture_violation();
    // Relaxed, so that the capture does not forbid what other code does meanwhile, and may end on another thread.
    TILLER_TRY(enter_capture(self, *capture, [&] {
      return self.context->driver.cuStreamBeginCapture(self.native, CU_STREAM_CAPTURE_MODE_RELAXED);
    }));
    self.began_capture = true;
    return {};
  });
}

Result<Graph> Stream::end_capture(Site site) const {
  return on_device_relaxed<StreamState>(*this, site, [](StreamState& self) -> Result<Graph> {
    TILLER_ENSURE(self.began_capture, Code::kInvalidState, "no capture was begun on this stream");
    CUgraph definition = nullptr;
    Capture::Contents contents;
    TILLER_TRY(self.end_capture(definition, contents));
    Result<Graph> made = instantiate(self, contents, definition);
    ignore(self.context->driver.cuGraphDestroy(definition));
    return made;
  });
}

}  // namespace tiller
