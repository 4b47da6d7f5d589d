// tiller/c/stream.h

#include "convert.hpp"
#include "tiller/device.hpp"

using namespace tiller;
using namespace tiller::capi;

namespace {

// One side of a copy: a buffer, or a view. `name` is the parameter's.
Result<View> side(Call& call, TiBuffer buffer, const char* name) { return View(USE_AS(buffer, name)); }

Result<View> side(Call& call, const TiView* view, const char* name) {
  if (view == nullptr) return Refusal{name};
  return to_view(call, view).map_error(detail::during("reading `{}`", name));
}

template <class Side>
TiError upload(const char* function, TiStream stream, TiType type, const void* values, uint64_t count, Side to,
               int64_t timeout_ns) {
  return run(function, [&](Call& call) -> Result<void> {
    const Stream& queue = USE(stream);
    TILLER_TRY_ASSIGN(const View destination, side(call, to, "to"));
    if (count != 0) REQUIRE(values);
    return queue.upload(to_type(type), values, count, destination, call.deadline(timeout_ns), call.site);
  });
}

template <class Side>
TiError download(const char* function, TiStream stream, Side from, TiType type, void* values, uint64_t count,
                 int64_t timeout_ns) {
  return run(function, [&](Call& call) -> Result<void> {
    const Stream& queue = USE(stream);
    TILLER_TRY_ASSIGN(const View source, side(call, from, "from"));
    if (count != 0) REQUIRE(values);
    return queue.download(source, to_type(type), values, count, call.deadline(timeout_ns), call.site);
  });
}

template <class Side>
TiError copy(const char* function, TiStream stream, Side from, Side to) {
  return run(function, [&](Call& call) -> Result<void> {
    const Stream& queue = USE(stream);
    TILLER_TRY_ASSIGN(const View source, side(call, from, "from"));
    TILLER_TRY_ASSIGN(const View destination, side(call, to, "to"));
    return queue.copy(source, destination, call.site);
  });
}

}  // namespace

TiError ti_stream_create(TiDevice device, const TiStreamOptions* options_or_null, TiStream* stream) {
  return create(__func__, stream, [&](Call& call) -> Result<Stream> {
    TILLER_TRY_ASSIGN(const TiStreamOptions options, read_options(options_or_null));
    return USE(device).create_stream({.priority = options.priority}, call.site);
  });
}

TiError ti_stream_wrap(TiDevice device, NativeStream native, TiStream* stream) {
  return create(__func__, stream,
                [&](Call& call) -> Result<Stream> { return USE(device).wrap_stream(native, call.site); });
}

TiError ti_stream_destroy(TiStream stream) { return destroy(__func__, stream); }

TiError ti_stream_destroy_within(TiStream stream, int64_t timeout_ns) { return destroy(__func__, stream, &timeout_ns); }

TiError ti_stream_get_native(TiStream stream, NativeStream* native) { return get_native(__func__, stream, native); }

TiError ti_stream_is_ready(TiStream stream, TiBool* ready) {
  return get(__func__, ready, [&](Call& call) -> Result<TiBool> { return USE(stream).ready(call.site); });
}

TiError ti_stream_wait(TiStream stream, int64_t timeout_ns) {
  return run(__func__,
             [&](Call& call) -> Result<void> { return USE(stream).wait(call.deadline(timeout_ns), call.site); });
}

TiError ti_stream_poll_checks(TiStream stream) {
  return run(__func__, [&](Call& call) -> Result<void> { return USE(stream).poll_checks(call.site); });
}

TiError ti_stream_upload(TiStream stream, TiType type, const void* values, uint64_t count, TiBuffer to,
                         int64_t timeout_ns) {
  return upload(__func__, stream, type, values, count, to, timeout_ns);
}

TiError ti_stream_upload_view(TiStream stream, TiType type, const void* values, uint64_t count, const TiView* to,
                              int64_t timeout_ns) {
  return upload(__func__, stream, type, values, count, to, timeout_ns);
}

TiError ti_stream_download(TiStream stream, TiBuffer from, TiType type, void* values, uint64_t count,
                           int64_t timeout_ns) {
  return download(__func__, stream, from, type, values, count, timeout_ns);
}

TiError ti_stream_download_view(TiStream stream, const TiView* from, TiType type, void* values, uint64_t count,
                                int64_t timeout_ns) {
  return download(__func__, stream, from, type, values, count, timeout_ns);
}

TiError ti_stream_upload_new(TiStream stream, TiType type, const void* values, uint64_t count, int64_t timeout_ns,
                             TiBuffer* buffer) {
  return create(__func__, buffer, [&](Call& call) -> Result<AnyBuffer> {
    if (count != 0) REQUIRE(values);
    return USE(stream).upload(to_type(type), values, count, call.deadline(timeout_ns), call.site);
  });
}

TiError ti_stream_copy(TiStream stream, TiBuffer from, TiBuffer to) { return copy(__func__, stream, from, to); }

TiError ti_stream_copy_view(TiStream stream, const TiView* from, const TiView* to) {
  return copy(__func__, stream, from, to);
}

TiError ti_stream_allocate(TiStream stream, TiType type, uint64_t count, TiBuffer* buffer) {
  return create(__func__, buffer, [&](Call& call) -> Result<AnyBuffer> {
    call.never_blocks = true;
    return USE(stream).allocate(to_type(type), count, call.site);
  });
}

TiError ti_stream_add_callback(TiStream stream, void (*callback)(void*), void* user_data,
                               void (*delete_user_data)(void*)) {
  return run(__func__, [&](Call& call) -> Result<void> {
    return USE(stream).add_callback(REQUIRE(callback), user_data, delete_user_data, call.site);
  });
}

TiError ti_stream_capture(TiStream stream, TiError (*record)(TiStream, void*), void* user_data, TiGraph* graph) {
  TiError recorded = TI_ERROR_SUCCESS;
  const TiError code = create(__func__, graph, [&](Call& call) -> Result<Graph> {
    REQUIRE(record);
    return USE(stream).capture(
        [&]() -> Result<void> {
          recorded = record(stream, user_data);
          return recorded < 0 ? fail(failure_for(recorded, "the function that records the capture")) : Result<void>();
        },
        call.site);
  });
  return recorded < 0 ? recorded : code;
}

TiError ti_stream_begin_capture(TiStream stream) {
  return run(__func__, [&](Call& call) -> Result<void> { return USE(stream).begin_capture(call.site); });
}

TiError ti_stream_end_capture(TiStream stream, TiGraph* graph) {
  return create(__func__, graph, [&](Call& call) -> Result<Graph> { return USE(stream).end_capture(call.site); });
}

TiError ti_stream_record(TiStream stream, TiEvent event) {
  return run(__func__, [&](Call& call) -> Result<void> { return USE(stream).record(USE(event), call.site); });
}

TiError ti_stream_wait_event(TiStream stream, TiEvent event) {
  return run(__func__, [&](Call& call) -> Result<void> { return USE(stream).wait_event(USE(event), call.site); });
}

TiError ti_event_create(TiDevice device, const TiEventOptions* options_or_null, TiEvent* event) {
  return create(__func__, event, [&](Call& call) -> Result<Event> {
    TILLER_TRY_ASSIGN(const TiEventOptions options, read_options(options_or_null));
    return USE(device).create_event({.timing = options.no_timing == 0}, call.site);
  });
}

TiError ti_event_destroy(TiEvent event) { return destroy(__func__, event); }

TiError ti_event_get_native(TiEvent event, NativeEvent* native) { return get_native(__func__, event, native); }

TiError ti_event_is_ready(TiEvent event, TiBool* ready) {
  return get(__func__, ready, [&](Call& call) -> Result<TiBool> { return USE(event).ready(call.site); });
}

TiError ti_event_wait(TiEvent event, int64_t timeout_ns) {
  return run(__func__,
             [&](Call& call) -> Result<void> { return USE(event).wait(call.deadline(timeout_ns), call.site); });
}

TiError ti_event_get_seconds_since(TiEvent event, TiEvent start, double* seconds) {
  return get(__func__, seconds,
             [&](Call& call) -> Result<double> { return USE(event).seconds_since(USE(start), call.site); });
}
