#include "emulator/driver/capture.hpp"

#include <pthread.h>

#include <algorithm>

#include "emulator/driver/graph.hpp"
#include "emulator/driver/stream.hpp"
#include "emulator/driver/thread.hpp"

namespace tiller::emulator::driver {

struct Capture {
  uint64_t id = next_id();
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  pthread_t thread = pthread_self();
  std::shared_ptr<Graph> graph = make_graph();
  std::vector<std::shared_ptr<Stream>> streams;  // The one that began it comes first. Empty once it has ended.
  std::string violation;                         // The first. Empty while the capture is valid.

  [[nodiscard]] bool began_on_this_thread() const { return pthread_equal(thread, pthread_self()) != 0; }
};

namespace {

using Captures = std::vector<std::shared_ptr<Capture>>;

// Fails if any capture meets the condition, and invalidates all that do.
template <class Condition>
CUresult forbid(Condition violated, CUresult code, std::string_view reason) {
  bool any = false;
  for (const std::shared_ptr<Capture>& capture : immortal<Captures>()) {
    if (!violated(*capture)) continue;
    if (capture->violation.empty()) capture->violation = concat(Call::function(), " ", reason);
    any = true;
  }
  return any ? fail(code, Call::function(), " ", reason) : CUDA_SUCCESS;
}

CUresult invalidate(const Capture& capture, CUresult code, std::string_view reason) {
  return forbid([&](const Capture& other) { return &other == &capture; }, code, reason);
}

CUresult check_valid(const Capture& capture) {
  if (capture.violation.empty()) return CUDA_SUCCESS;
  return fail(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "The capture was invalidated: ", capture.violation);
}

// Whether work on this stream would implicitly wait for one of the capture's.
bool waits_for(const Stream& stream, const Capture& capture) {
  return stream.is_legacy() && std::any_of(capture.streams.begin(), capture.streams.end(), [&](const auto& other) {
           return other->context == stream.context && other->is_blocking();
         });
}

// Takes its argument by value, since it drops the other references.
void end(const std::shared_ptr<Capture> capture) {  // NOLINT(performance-unnecessary-value-param)
  for (const std::shared_ptr<Stream>& stream : capture->streams) {
    stream->capture = nullptr;
    stream->frontier.clear();
  }
  capture->streams.clear();
  std::erase(immortal<Captures>(), capture);
}

void abandon(const std::shared_ptr<Capture>& capture) {
  destroy_graph(*capture->graph);
  end(capture);
}

// Whether the first stream comes after every node.
bool is_joined(const Capture& capture) {
  const std::vector<CUgraphNode>& frontier = capture.streams.front()->frontier;
  std::set<CUgraphNode> followed(frontier.begin(), frontier.end());
  for (const auto& node : capture.graph->nodes) followed.insert(node->dependencies.begin(), node->dependencies.end());
  return followed.size() == capture.graph->nodes.size();
}

CUresult get_info(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                  const CUgraphNode** frontier, size_t* frontier_size) {
  FIND(stream, find_stream(handle));
  REQUIRE_POINTER(status);
  for (const std::shared_ptr<Capture>& capture : immortal<Captures>()) {
    if (waits_for(*stream, *capture)) return fail(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "A blocking stream is capturing");
  }
  *status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (!stream->capture) return CUDA_SUCCESS;
  *status = stream->capture->violation.empty() ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_INVALIDATED;
  store(id, stream->capture->id);
  store(graph, stream->capture->graph->handle);
  store(frontier, stream->frontier.data());
  store(frontier_size, stream->frontier.size());
  return CUDA_SUCCESS;
}

CUresult check_mode(CUstreamCaptureMode mode) {
  REQUIRE(static_cast<unsigned>(mode) <= CU_STREAM_CAPTURE_MODE_RELAXED, "There is no capture mode ",
          static_cast<int>(mode));
  return CUDA_SUCCESS;
}

}  // namespace

CUresult capture_operation(Stream& stream, Operation operation) {
  TRY(check_valid(*stream.capture));
  stream.frontier = {append_node(*stream.capture->graph, stream.frontier, std::move(operation))};
  return CUDA_SUCCESS;
}

CUresult capture_record(Event& event, const Stream& stream) {
  TRY(check_valid(*stream.capture));
  event.capture = stream.capture;
  event.frontier = stream.frontier;
  return CUDA_SUCCESS;
}

CUresult capture_wait(const std::shared_ptr<Stream>& stream, const Event& event) {
  if (stream->capture) TRY(check_valid(*stream->capture));
  if (!event.capture) {
    if (!event.time) return CUDA_SUCCESS;
    return invalidate(*stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
                      "made a capture depend on work outside it");
  }
  REQUIRE(!event.capture->streams.empty(), "The event was recorded in a capture that has ended");
  TRY(check_valid(*event.capture));
  if (stream->is_legacy()) {
    return invalidate(*event.capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "brought the legacy stream into a capture");
  }
  if (stream->capture && stream->capture != event.capture) {
    return forbid([&](const Capture& one) { return &one == stream->capture.get() || &one == event.capture.get(); },
                  CUDA_ERROR_STREAM_CAPTURE_MERGE, "would merge two captures");
  }
  if (!stream->capture) {
    stream->capture = event.capture;
    event.capture->streams.push_back(stream);
  }
  std::vector<CUgraphNode>& frontier = stream->frontier;
  for (CUgraphNode node : event.frontier) {
    if (std::find(frontier.begin(), frontier.end(), node) == frontier.end()) frontier.push_back(node);
  }
  return CUDA_SUCCESS;
}

CUresult check_not_capturing(const Stream& stream) {
  if (!stream.capture) return check_legacy_use(stream);
  return invalidate(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "is not allowed on a capturing stream");
}

CUresult check_legacy_use(const Stream& stream) {
  return forbid([&](const Capture& capture) { return waits_for(stream, capture); }, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
                "used the legacy stream while a blocking stream was capturing");
}

CUresult check_not_captured(const Event& event) {
  if (!event.capture) return CUDA_SUCCESS;
  REQUIRE(!event.capture->streams.empty(), "The event was recorded in a capture that has ended");
  return invalidate(*event.capture, CUDA_ERROR_CAPTURED_EVENT, "is not allowed on an event recorded in a capture");
}

CUresult check_no_capture_in(const Context& context) {
  return forbid([&](const Capture& capture) { return capture.streams.front()->context.get() == &context; },
                CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "is not allowed while a stream of the context is capturing");
}

CUresult check_unsafe_call() {
  const CUstreamCaptureMode own = this_thread().capture_mode;
  const auto violated = [&](const Capture& capture) {
    if (own == CU_STREAM_CAPTURE_MODE_RELAXED || capture.mode == CU_STREAM_CAPTURE_MODE_RELAXED) return false;
    return capture.began_on_this_thread() ||
           (own == CU_STREAM_CAPTURE_MODE_GLOBAL && capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
  };
  return forbid(violated, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                "is not allowed during a capture, unless the capture's mode or the thread's is relaxed");
}

void abandon_capture_of(const Stream& stream) {
  if (stream.capture && stream.capture->streams.front().get() == &stream) abandon(stream.capture);
}

void abandon_captures_of(const Context& context) {
  for (const std::shared_ptr<Capture>& capture : Captures(immortal<Captures>())) {
    if (capture->streams.front()->context.get() == &context) abandon(capture);
  }
}

API cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode) {
  ENTER();
  FIND(stream, find_stream(handle));
  TRY(check_mode(mode));
  if (stream->is_legacy()) return fail(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "The legacy stream cannot be captured");
  if (stream->capture) return fail(CUDA_ERROR_ILLEGAL_STATE, "The stream is already capturing");
  stream->capture = std::make_shared<Capture>();
  stream->capture->mode = mode;
  stream->capture->streams = {stream};
  stream->capture->graph->being_captured = true;
  immortal<Captures>().push_back(stream->capture);
  return CUDA_SUCCESS;
}

API cuStreamEndCapture(CUstream handle, CUgraph* graph) {
  ENTER();
  store(graph, nullptr);
  FIND(stream, find_stream(handle));
  const std::shared_ptr<Capture> capture = stream->capture;
  if (!capture) return fail(CUDA_ERROR_ILLEGAL_STATE, "The stream is not capturing");
  if (capture->streams.front() != stream) {
    return invalidate(*capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, "was called on a stream that did not begin it");
  }

  CUresult result = CUDA_SUCCESS;
  if (capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED && !capture->began_on_this_thread()) {
    result = fail(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "Only a relaxed capture may be ended by another thread");
  } else if (!capture->violation.empty()) {
    result = check_valid(*capture);
  } else if (!is_joined(*capture)) {
    result = fail(CUDA_ERROR_STREAM_CAPTURE_UNJOINED, "A stream that joined the capture was not waited for");
  }
  if (result != CUDA_SUCCESS || graph == nullptr) {
    abandon(capture);
    return result;
  }
  capture->graph->being_captured = false;
  *graph = capture->graph->handle;
  end(capture);
  return CUDA_SUCCESS;
}

API cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  ENTER();
  REQUIRE_POINTER(mode);
  TRY(check_mode(*mode));
  std::swap(*mode, this_thread().capture_mode);
  return CUDA_SUCCESS;
}

API cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus* status) {
  ENTER();
  return get_info(handle, status, nullptr, nullptr, nullptr, nullptr);
}

API cuStreamGetCaptureInfo(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id) {
  ENTER();
  return get_info(handle, status, id, nullptr, nullptr, nullptr);
}

API cuStreamGetCaptureInfo_v2(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                              const CUgraphNode** frontier, size_t* frontier_size) {
  ENTER();
  return get_info(handle, status, id, graph, frontier, frontier_size);
}

#if CUDA_VERSION >= 12030
API cuStreamGetCaptureInfo_v3(CUstream handle, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                              const CUgraphNode** frontier, const CUgraphEdgeData** edges, size_t* frontier_size) {
  ENTER();
  store(edges, nullptr);  // Every edge is of the default kind.
  return get_info(handle, status, id, graph, frontier, frontier_size);
}
#endif

}  // namespace tiller::emulator::driver
