#include "emulator/driver/event.hpp"

#include "emulator/driver/capture.hpp"
#include "emulator/driver/operation.hpp"
#include "emulator/driver/stream.hpp"

namespace tiller::emulator::driver {
namespace {

using Clock = std::chrono::steady_clock;

// An event that the host may ask about.
Found<Event> find_uncaptured(CUevent handle) {
  FIND(event, find_usable<Event>(handle));
  TRY(check_not_captured(*event));
  return event;
}

CUresult record_event(CUevent handle, CUstream stream_handle, unsigned flags) {
  FIND(stream, find_stream(stream_handle));
  FIND(event, find_usable<Event>(handle));
  REQUIRE((flags & ~CU_EVENT_RECORD_EXTERNAL) == 0, "The record flags ", Hex{flags}, " are not valid");
  if (event->context != stream->context) {
    return fail(CUDA_ERROR_INVALID_HANDLE, "The event and the stream belong to different contexts");
  }
  if (flags == CU_EVENT_RECORD_EXTERNAL && !stream->capture) {
    return fail(CUDA_ERROR_ILLEGAL_STATE, "CU_EVENT_RECORD_EXTERNAL needs a capturing stream");
  }
  return stream->capture && flags == 0 ? capture_record(*event, *stream) : submit(stream, EventRecord{event});
}

CUresult elapsed_time(float* milliseconds, CUevent start_handle, CUevent end_handle) {
  FIND(start, find_uncaptured(start_handle));
  FIND(end, find_uncaptured(end_handle));
  REQUIRE_POINTER(milliseconds);
  if (((start->flags | end->flags) & CU_EVENT_DISABLE_TIMING) != 0) {
    return fail(CUDA_ERROR_INVALID_HANDLE, "An event was made with CU_EVENT_DISABLE_TIMING");
  }
  if (!start->time || !end->time) return fail(CUDA_ERROR_INVALID_HANDLE, "An event has never been recorded");
  if (start->context != end->context) return fail(CUDA_ERROR_INVALID_HANDLE, "The events are of different contexts");
  TRY(notice_fault(start->context->device));
  if (!start->marker.reached() || !end->marker.reached()) return CUDA_ERROR_NOT_READY;
  *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  return CUDA_SUCCESS;
}

}  // namespace

CUresult record(Event& event, const std::shared_ptr<Stream>& stream) {
  const auto time = std::make_shared<Clock::time_point>();
  TRY(enqueue(stream, {[time](Device&) { *time = Clock::now(); }}));
  event.marker = end_of(stream);
  event.time = time;
  event.capture = nullptr;
  return CUDA_SUCCESS;
}

API cuEventCreate(CUevent* handle, unsigned flags) {
  ENTER_CONTEXT(context);
  REQUIRE_POINTER(handle);
  constexpr unsigned kFlags = CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS;
  REQUIRE((flags & ~kFlags) == 0, "The event flags ", Hex{flags}, " are not valid");
  REQUIRE((flags & CU_EVENT_INTERPROCESS) == 0 || (flags & CU_EVENT_DISABLE_TIMING) != 0,
          "CU_EVENT_INTERPROCESS needs CU_EVENT_DISABLE_TIMING");
  const auto event = std::make_shared<Event>();
  event->context = context;
  event->flags = flags;
  *handle = add_handle(event);
  return CUDA_SUCCESS;
}

API cuEventDestroy_v2(CUevent handle) {
  ENTER();
  TRY(find_usable<Event>(handle).status);
  objects<Event>().erase(handle);
  return CUDA_SUCCESS;
}

API cuEventRecord(CUevent handle, CUstream stream) {
  ENTER();
  return record_event(handle, stream, 0);
}

API cuEventRecordWithFlags(CUevent handle, CUstream stream, unsigned flags) {
  ENTER();
  return record_event(handle, stream, flags);
}

API cuEventQuery(CUevent handle) {
  ENTER();
  FIND(event, find_uncaptured(handle));
  TRY(check_unsafe_call());
  TRY(notice_fault(event->context->device));
  return event->marker.reached() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

API cuEventSynchronize(CUevent handle) {
  ENTER();
  FIND(event, find_uncaptured(handle));
  TRY(check_unsafe_call());
  TRY(wait_for({event->marker}));
  return synchronised(event->context->device);
}

API cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  ENTER();
  return elapsed_time(milliseconds, start, end);
}

API cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  ENTER();
  return elapsed_time(milliseconds, start, end);
}

API cuStreamWaitEvent(CUstream stream_handle, CUevent handle, unsigned flags) {
  ENTER();
  FIND(stream, find_stream(stream_handle));
  FIND(event, find_usable<Event>(handle));
  REQUIRE((flags & ~CU_EVENT_WAIT_EXTERNAL) == 0, "The wait flags ", Hex{flags}, " are not valid");
  if (flags == CU_EVENT_WAIT_EXTERNAL && !stream->capture) {
    return fail(CUDA_ERROR_ILLEGAL_STATE, "CU_EVENT_WAIT_EXTERNAL needs a capturing stream");
  }
  const bool captured = flags == 0 && (stream->capture || event->capture);
  return captured ? capture_wait(stream, *event) : submit(stream, EventWait{event});
}

}  // namespace tiller::emulator::driver
