#include "gpu/device/backlog.hpp"

#include "gpu/device/resource.hpp"

namespace tiller::detail {

Result<bool> is_captured(const Driver& driver, CUstream stream) {
  CUstreamCaptureStatus state = CU_STREAM_CAPTURE_STATUS_NONE;
  const int32_t status = driver.cuStreamIsCapturing.status(stream, &state);
  if (status == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) return true;
  TILLER_TRY(driver.cuStreamIsCapturing.check(status));
  return state != CU_STREAM_CAPTURE_STATUS_NONE;
}

Result<void> usable_now(const Driver& driver, CUstream stream) {
  const Result<bool> captured = is_captured(driver, stream);
  if (captured ? !*captured : captured.error().native() != CUDA_ERROR_NOT_PERMITTED) return {};
  return fail(native_failure(FaultPoint::kDriver, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, nullptr));
}

void Backlog::add(Queue& queue) {
  const Lock lock(mutex_);
  queue.next = std::exchange(queues_, &queue);
}

void Backlog::remove(Queue& queue) {
  const Lock lock(mutex_);
  Queue** link = &queues_;
  while (*link != nullptr && *link != &queue) link = &(*link)->next;
  if (*link == nullptr) return;
  *link = queue.next;
  unmarked_work_ |= queue.busy;
}

Result<void> Backlog::mark(const Driver& driver, const Queue& queue) {
  // That handle means another stream on each thread.
  if (queue.stream == CU_STREAM_PER_THREAD) return fail(static_error(Code::kNotSupported, "not this thread's stream"));
  TILLER_TRY(marks_.reserve(marks_.size() + 1));
  CUevent event = nullptr;
  TILLER_TRY(driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  return first_failure(marks_.push(event), driver.cuEventRecord(event, queue.stream));
}

Result<void> Backlog::outlive(const Driver& driver, Queue& queue) {
  if (!queue.busy) return {};
  TILLER_TRY(usable_now(driver, queue.stream));
  const Lock lock(mutex_);
  for (size_t i = marks_.size(); i-- > 0;) {
    if (driver.cuEventQuery.status(marks_[i]) != 0) continue;
    ignore(driver.cuEventDestroy(std::exchange(marks_[i], marks_.back())));
    marks_.truncate(marks_.size() - 1);
  }
  if (mark(driver, queue)) queue.busy = false;  // Otherwise remove() notes it as unmarked.
  return {};
}

Result<void> Backlog::mark_all(const Driver& driver) {
  const Lock lock(mutex_);
  for (const Queue* queue = queues_; queue != nullptr; queue = queue->next) {
    if (queue->busy) TILLER_TRY(usable_now(driver, queue->stream));
  }
  for (const Queue* queue = queues_; queue != nullptr; queue = queue->next) {
    if (queue->busy && !mark(driver, *queue)) unmarked_work_ = true;
  }
  return {};
}

CUevent Backlog::take_mark() {
  const Lock lock(mutex_);
  if (marks_.empty()) return nullptr;
  CUevent event = marks_.back();
  marks_.truncate(marks_.size() - 1);
  return event;
}

Result<void> Backlog::settle(const Driver& driver) {
  const Lock one_at_a_time(settling_);
  TILLER_TRY(mark_all(driver));
  bool complete = true;
  while (CUevent event = take_mark()) {
    complete &= driver.cuEventSynchronize.status(event) == 0;
    ignore(driver.cuEventDestroy(event));
  }
  {
    const Lock lock(mutex_);
    complete &= !std::exchange(unmarked_work_, false);
  }
  Result<void> waited = complete ? Result<void>() : driver.cuCtxSynchronize();
  const Lock lock(mutex_);
  unmarked_work_ |= !waited;
  return waited;
}

}  // namespace tiller::detail
