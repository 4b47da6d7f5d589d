#include <cerrno>
#include <cstring>

#include "core/errors.hpp"
#include "core/intercept.hpp"
#include "core/mutex.hpp"
#include "tiller/testing.hpp"

namespace tiller::testing {
namespace {

struct InForce {
  bool active = false;
  Fault fault;
  char function[64] = "";  // What fault.function views.
  uint64_t calls = 0;
  uint64_t failures = 0;
  const char* first_failed = "";
};

constinit detail::Mutex mutex;
constinit InForce in_force;
constinit uint64_t injections_that_failed = 0;

int32_t default_status(FaultPoint point) {
  constexpr int32_t kCudaErrorUnknown = 999;
  constexpr int32_t kNvrtcErrorInternal = 11;
  return point == FaultPoint::kDriver ? kCudaErrorUnknown : point == FaultPoint::kNvrtc ? kNvrtcErrorInternal : EIO;
}

int32_t decide(detail::FaultPoint point, const char* function) {
  const detail::Lock lock(mutex);
  const Fault& fault = in_force.fault;
  if (!in_force.active || static_cast<FaultPoint>(point) != fault.point) return 0;
  if (!fault.function.empty() && fault.function != function) return 0;
  ++in_force.calls;
  if (fault.nth == 0 || in_force.calls < fault.nth || (in_force.calls > fault.nth && !fault.persistent)) return 0;
  if (in_force.failures++ == 0) {
    in_force.first_failed = function;
    detail::failing_injection = ++injections_that_failed;
  }
  return fault.status != 0 ? fault.status : default_status(fault.point);
}

bool begin(const Fault& fault) {
  const detail::Lock lock(mutex);
  if (in_force.active) return false;
  in_force = {.active = true, .fault = fault};
  in_force.fault.function = {in_force.function, detail::format_to(in_force.function, 64, fault.function)};
  detail::interceptor = decide;
  return true;
}

}  // namespace

Result<Injection> inject(const Fault& fault, Site site) {
  return detail::at(site, [&]() -> Result<Injection> {
    TILLER_ENSURE(fault.point >= FaultPoint::kAllocation && fault.point <= FaultPoint::kFile, Code::kArgumentOutOfRange,
                  "{} is not a fault point", fault.point);
    TILLER_ENSURE(fault.function.size() < sizeof in_force.function, Code::kArgumentOutOfRange,
                  "no function has a name as long as '{}'", fault.function);
    TILLER_ENSURE(begin(fault), Code::kInvalidState, "another fault is still in force");
    return Injection();
  });
}

Injection::~Injection() {
  if (!active_) return;
  const detail::Lock lock(mutex);
  detail::interceptor = nullptr;
  detail::failing_injection = 0;
  in_force.active = false;
}

uint64_t Injection::calls() const {
  const detail::Lock lock(mutex);
  return active_ ? in_force.calls : 0;
}

uint64_t Injection::failures() const {
  const detail::Lock lock(mutex);
  return active_ ? in_force.failures : 0;
}

std::string_view Injection::first_failed() const {
  const detail::Lock lock(mutex);
  return active_ ? in_force.first_failed : "";
}

}  // namespace tiller::testing
