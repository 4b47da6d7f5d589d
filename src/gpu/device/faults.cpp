// What is added to a driver's bare status: its own log, and for a sticky fault, the launches that may be to blame.

#include "core/text.hpp"
#include "gpu/device/device_state.hpp"

namespace tiller::detail {
namespace {

// The headers do not call these sticky, but they often are.
bool may_be_sticky(int32_t native) {
  return native == CUDA_ERROR_ECC_UNCORRECTABLE || native == CUDA_ERROR_NVLINK_UNCORRECTABLE ||
         native == CUDA_ERROR_UNKNOWN;
}

bool still_fails(const Driver& driver, int32_t native) {
  size_t free = 0;
  size_t total = 0;
  return driver.cuMemGetInfo.status(&free, &total) == native;
}

// Drops the time, thread and level that begin a line of the driver's log: "[12:00:01.234][1402...][CUDA][E] ".
std::string_view without_tags(std::string_view line) {
  while (line.starts_with('[') && line.find(']') != std::string_view::npos) line = slice(line, line.find(']') + 1);
  return trim(line);
}

// The log is the whole process's. A failed call's reasons come before a line such as "Returning 1 (...) from cuInit",
// so this keeps those that end in `native`, and those that no call has returned yet.
void write_reasons(Writer& out, std::string_view log, int32_t native) {
  ShortText<32> ours;
  ours.print("Returning {} ", native);
  if (!log.starts_with('[')) take_until(log, '\n');  // A notice that older lines are missing.
  while (!log.empty()) {
    const size_t ending = log.find("] Returning ");
    std::string_view reasons = ending == std::string_view::npos ? log : slice(log, 0, log.rfind('\n', ending) + 1);
    log = slice(log, reasons.size());
    if (!log.empty() && !without_tags(take_until(log, '\n')).starts_with(ours)) continue;
    while (!reasons.empty()) out.print("{}\n", without_tags(take_until(reasons, '\n')));
  }
}

}  // namespace

Error DeviceState::not_alive(int32_t status) const {
  if (status != 0 && status != CUDA_ERROR_CONTEXT_IS_DESTROYED) return driver.cuCtxGetId.check(status).error();
  return native_failure(FaultPoint::kDriver, CUDA_ERROR_CONTEXT_IS_DESTROYED, nullptr)
      .with(headline("device {} has been reset since this object was made, which destroyed it", ordinal))
      .with(hint("get the device from the Runtime again, and make its objects anew"));
}

void DeviceState::diagnose(Error& error, Site site) {
  ErrorAccess::set_site(error, site);
  if (error.domain() != "driver" || error.native() == CUDA_ERROR_DEINITIALIZED) return;
  add_driver_log(error);
  if (site.file != kDestructorName) add_capture_history(error);
  if (!error.is(Code::kDeviceLost) && may_be_sticky(error.native()) && still_fails(driver, error.native())) {
    error = reclassified(error, Code::kDeviceLost).with(hint("every call now fails this way, so restart the process"));
  }
  // A destructor says nothing of a fault, so it must not count as the first to notice.
  if (error.is(Code::kDeviceLost) && site.file != kDestructorName) add_fault_history(error);
}

void DeviceState::skip_driver_log() {
  const Lock lock(fault_mutex_);
  static_cast<void>(driver.logs_current.status(&log_position_, 0));
}

void DeviceState::add_driver_log(Error& error) {
  // NVIDIA's driver was seen to write about 100 bytes past the size that it is given, and no NUL when it has nothing.
  constexpr size_t kWanted = 4096;
  char log[kWanted + 1024];
  size_t size = kWanted;
  {
    const Lock lock(fault_mutex_);
    if (driver.logs_dump.status(&log_position_, log, &size, 0) != 0) return;
  }
  ShortText<kWanted> lines;
  write_reasons(lines, {log, strnlen(log, std::min(size, sizeof log))}, error.native());
  if (lines.length() > 0) error = error.with(note("the driver's log says: {}", trim(lines)));
}

// The driver says only that a capture was ruined, and not by what.
void DeviceState::add_capture_history(Error& error) {
  if (error.native() < CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED || error.native() > CUDA_ERROR_CAPTURED_EVENT) return;
  const Lock lock(fault_mutex_);
  if (error.native() != CUDA_ERROR_STREAM_CAPTURE_INVALIDATED) {
    if (capture_violation_) capture_violation_ = fail(error);
  } else if (!capture_violation_) {
    error = error.with(note("the first cause was {}", capture_violation_.error()));
  }
}

void DeviceState::forget_capture_violation() {
  const Lock lock(fault_mutex_);
  capture_violation_ = Result<void>();
}

void DeviceState::add_fault_history(Error& error) {
  const Lock lock(fault_mutex_);
  ShortText<2048> text;
  if (lost_) {
    if (!first_fault_.call().empty()) text.print("in {}, ", first_fault_.call());
    write_site(text, first_fault_.site());
    error = error.with(origin("device {} was already lost: the fault was first noticed {}", ordinal, text));
    return;
  }
  lanes.list_unfinished(text, labels);
  error =
      error.with(text.length() > 0 ? origin("caused by earlier work on device {}, probably one of:{}", ordinal, text)
                                   : origin("caused by work on device {} that Tiller did not launch{}", ordinal, text));
  first_fault_ = error;
  lost_ = true;
}

}  // namespace tiller::detail
