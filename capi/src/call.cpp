#include "call.hpp"

#include <chrono>

namespace tiller::capi {
namespace {

Deadline after(int64_t timeout_ns) {
  return timeout_ns == TI_FOREVER ? Deadline() : Deadline(std::chrono::nanoseconds(timeout_ns));
}

}  // namespace

Error too_many_calls() {
  return make_error(Code::kArgumentOutOfRange, "the calls under way have passed the limit of {} at once",
                    PinRecord::kMaxRecords);
}

Deadline Call::deadline(int64_t timeout_ns) {
  never_blocks = timeout_ns != TI_FOREVER;
  return after(timeout_ns);
}

bool Call::take_another_record() {
  PinRecord* another = PinRecord::claim(record_);
  if (another == nullptr) return false;
  record_ = another;
  cursor_ = another->first_pin();
  return true;
}

Error Refusal::error() const {
  if (wanted == Kind{}) return make_error(Code::kArgumentNull, "`{}` is null", name);
  const Slot* slot = slot_of(handle, wanted);
  const bool valid = slot != nullptr && slot->live.load() == handle;
  return valid ? too_many_calls() : bad_handle(handle, wanted, name);
}

Error index_out_of_range(uint64_t index, uint64_t count, const char* noun) {
  return make_error(Code::kArgumentOutOfRange, "there is no {} {}: the count is {}", noun, index, count);
}

TiError store_error(const char* function, Error& error) {
  detail::ErrorAccess::set_site(error, {function, 0});
  return store_failure({std::move(error)});
}

TiError run(const char* function, WorkRef<void> work) { return run_inline(function, work); }

TiError destroy_erased(const char* function, uint64_t handle, Kind kind, const int64_t* timeout_ns) {
  const Closing closing = {
      {function, 0}, timeout_ns != nullptr, timeout_ns != nullptr ? after(*timeout_ns) : Deadline()};
  Result<void> closed = [&] {
    const KeptFailures kept;  // Release functions may run.
    return destroy_handle(handle, kind, "handle", closing);
  }();
  // Cleaning up after a fault must not replace the report that names its cause.
  const Failure* last = last_failure();
  if (!closed && closed.error().is(Code::kDeviceLost) && last != nullptr && last->code == TI_ERROR_DEVICE_LOST) {
    return TI_ERROR_DEVICE_LOST;
  }
  return flatten(function, std::move(closed));
}

}  // namespace tiller::capi
