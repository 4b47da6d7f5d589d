#include "gpu/device/pending_work.hpp"

#include "gpu/device/deadline.hpp"

namespace tiller::detail {
namespace {

constinit std::atomic<uint64_t> latest_moment = 0;

}  // namespace

Moment this_moment() { return Moment{++latest_moment}; }

Result<bool> is_captured(const Driver& driver, CUstream stream) {
  CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
  const int32_t status = driver.cuStreamIsCapturing.status(stream, &state);
  if (status == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) return true;
  TILLER_TRY(driver.cuStreamIsCapturing.check(status));
  return state != CU_STREAM_CAPTURE_STATUS_NONE;
}

Result<void> require_uncaptured(const Driver& driver, CUstream stream) {
  TILLER_TRY_ASSIGN(const bool captured, is_captured(driver, stream));
  if (!captured) return {};
  return fail(native_failure(FaultPoint::kDriver, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, nullptr));
}

bool means_not_now(const Error& error) {
  return is_driver_status(error, CUDA_ERROR_NOT_PERMITTED) ||
         is_driver_status(error, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) ||
         is_driver_status(error, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
}

void StreamProgress::raise(std::atomic<uint64_t>& position, uint64_t to) {
  for (uint64_t seen = position; seen < to && !position.compare_exchange_weak(seen, to);) {
  }
}

// A marker is left only where the device was lost or reset, and goes with the context.
PendingWork::~PendingWork() {
  if (in_forked_child) return;  // A thread that was left behind may have been changing the list.
  take_arrivals();
  while (StreamProgress* stream = busy_.pop_front()) release(stream);
}

void PendingWork::announce(StreamProgress& stream) {
  if (stream.listed_.exchange(true)) return;
  retain(&stream);
  stream.next_arrival_ = arrivals_;
  while (!arrivals_.compare_exchange_weak(stream.next_arrival_, &stream)) {
  }
}

void PendingWork::take_arrivals() {
  for (StreamProgress* stream = arrivals_.exchange(nullptr); stream != nullptr; stream = stream->next_arrival_) {
    busy_.push_back(*stream);
  }
}

void PendingWork::saw_time_out(StreamProgress& stream, uint64_t position) {
  StreamProgress::raise(stream.overdue_, position);
  may_be_overdue_ = true;
}

Result<void> PendingWork::mark(StreamProgress& stream) {
  const Moment moment = this_moment();
  const uint64_t queued = stream.queued_;
  if (stream.marker_ == nullptr) {
    CUevent created = nullptr;
    TILLER_TRY(driver_.cuEventCreate(&created, CU_EVENT_DISABLE_TIMING));
    stream.marker_ = created;
  }
  TILLER_TRY(driver_.cuEventRecord(stream.marker_, stream.observed()));
  stream.marked_ = queued;
  stream.marked_at_ = moment;
  return {};
}

Result<void> PendingWork::poll(StreamProgress& stream, Markers markers) {
  const Moment moment = this_moment();
  const uint64_t queued = stream.queued_;
  if (stream.finished_ < stream.marked_) {
    TILLER_TRY_ASSIGN(const bool reached, is_ready(driver_.cuEventQuery, stream.marker_));
    if (reached) stream.saw_finish(stream.marked_);
  }
  if (stream.marked_ < queued && stream.finished_ < queued) {
    if (stream.dropped) {  // It could not be detached, which happens only where nothing runs any more.
      stream.clear_before_ = moment;
      return {};
    }
    TILLER_TRY(require_uncaptured(driver_, stream.observed()));
    TILLER_TRY_ASSIGN(const bool idle, is_ready(driver_.cuStreamQuery, stream.observed()));
    if (idle) stream.saw_finish(queued);
  }
  if (stream.finished_ >= queued) {
    stream.clear_before_ = moment;
  } else if (stream.finished_ >= stream.marked_) {
    stream.clear_before_ = std::max(stream.clear_before_, stream.marked_at_);
    if (markers == Markers::kLeave) return mark(stream);
  }
  return {};
}

void PendingWork::forget_if_finished(StreamProgress& stream) {
  if (stream.next_link == nullptr || !stream.is_finished()) return;
  if (stream.marker_ != nullptr) ignore(driver_.cuEventDestroy(std::exchange(stream.marker_, nullptr)));
  busy_.remove(stream);
  stream.listed_ = false;
  if (!stream.is_finished()) announce(stream);  // Work came meanwhile, from a thread that saw it still listed.
  release(&stream);
}

Result<void> PendingWork::detach(StreamProgress& stream) {
  const Lock lock(mutex_);
  take_arrivals();
  TILLER_TRY(poll(stream, Markers::kLeaveNone));
  if (!stream.is_finished() && stream.marked_ < stream.queued_) TILLER_TRY(mark(stream));
  forget_if_finished(stream);

  // A program that only makes and drops streams would otherwise never clear the list.
  for (int turns = 0; turns < 2 && busy_.first() != nullptr; ++turns) {
    StreamProgress& oldest = *busy_.pop_front();
    busy_.push_back(oldest);
    if (oldest.dropped && poll(oldest, Markers::kLeaveNone)) forget_if_finished(oldest);
  }
  return {};
}

void PendingWork::abandon(StreamProgress& stream) {
  const Lock lock(mutex_);
  take_arrivals();
  stream.saw_finish(stream.queued_);
  forget_if_finished(stream);
}

Result<bool> PendingWork::finished_before(Moment moment, Markers markers) {
  const Lock lock(mutex_);
  take_arrivals();
  for (StreamProgress* next = busy_.first(); next != nullptr;) {
    StreamProgress& stream = *std::exchange(next, busy_.after(*next));
    if (stream.clear_before_ < moment) TILLER_TRY(poll(stream, markers));
    if (stream.clear_before_ < moment) return false;
    forget_if_finished(stream);
  }
  return true;
}

Result<void> PendingWork::wait_for(Moment moment, Deadline deadline) {
  return poll_until(deadline, [&] { return finished_before(moment, Markers::kLeave); });
}

Result<bool> PendingWork::is_overdue() {
  if (!may_be_overdue_) return false;
  const Lock lock(mutex_);
  may_be_overdue_ = false;  // First, so that a time-out during the search is not lost.
  take_arrivals();
  for (StreamProgress* stream = busy_.first(); stream != nullptr; stream = busy_.after(*stream)) {
    const Result<void> polled =
        stream->finished_ < stream->overdue_ ? poll(*stream, Markers::kLeaveNone) : Result<void>();
    if (stream->finished_ >= stream->overdue_) continue;
    may_be_overdue_ = true;
    return polled.map([] { return true; });
  }
  return false;
}

void PendingWork::list_suspects(String& lines, const Names& names) {
  const Lock lock(mutex_);
  take_arrivals();
  for (const StreamProgress* stream = busy_.first(); stream != nullptr; stream = busy_.after(*stream)) {
    stream->suspects_.list(lines, names, stream->finished_);
  }
}

}  // namespace tiller::detail
