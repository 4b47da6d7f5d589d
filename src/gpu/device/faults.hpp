// What is added to a driver's bare status: its own log, what ruined a capture, and for a sticky fault, the launches
// that may be to blame.
#pragma once

#include <atomic>

#include "runtime/driver.hpp"

namespace tiller::detail {

class Context;

// The site of a failure that no caller can be given.
inline constexpr char kDestructorName[] = "a destructor";
inline constexpr Site kInDestructor{kDestructorName, 0};

class FaultHistory {
 public:
  explicit FaultHistory(Context& context) : context_(context) {}

  // Blames `site`, and adds what is known. The context should be current.
  [[gnu::cold]] void explain(Error& error, Site site);

  // Whether a sticky fault has been seen. One that tiller::testing injected lasts only as long as its injection.
  bool lost() const;

  // Keeps an expected failure's entry in the driver's log out of the next Error.
  void skip_driver_log();

  void forget_capture_violation();

 private:
  void add_driver_log(Error& error);
  void add_capture_violation(Error& error);
  void add_cause(Error& error);

  Context& context_;
  Mutex mutex_;
  std::atomic<bool> lost_ = false;
  std::atomic<uint64_t> lost_to_injection_ = 0;  // The value of `failing_injection` at the time.
  std::string_view first_call_;  // Which is static text, and with `first_site_`, says who first noticed the loss.
  Site first_site_;
  Result<void> capture_violation_;  // The first call that the driver refused during the capture now under way.
  unsigned log_position_ = 0;
};

}  // namespace tiller::detail
