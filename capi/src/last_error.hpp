// Each thread's first and last error. They are kept as Errors, and become text only when somebody asks.
#pragma once

#include <cstddef>
#include <optional>

#include "tiller/error.hpp"
#include "tiller/tiller.h"

namespace tiller::capi {

struct Failure {
  // What ti_get_last_error gives. Behaves as snprintf does.
  size_t format(char* buffer, size_t capacity) const;

  Error error;
  TiError code = static_cast<TiError>(error.code());  // A caller's own code may be wider than an Error can hold.
  bool verbatim = false;                              // The caller wrote the message, and gets just that back.
};

struct Failures {
  Failure first;
  Failure last;
  bool first_is_last = true;
};

// Puts the thread's errors back as they were, after the caller's own code has run in the midst of a call.
class KeptFailures {
 public:
  KeptFailures();
  KeptFailures(const KeptFailures&) = delete;
  KeptFailures& operator=(const KeptFailures&) = delete;
  ~KeptFailures();

 private:
  std::optional<Failures> kept_;
};

// Null if there is none.
const Failure* last_failure();
const Failure* first_failure();

// The Error behind a code that the caller's own function returned: the last one if that has the code, or else a new
// one.
Error failure_for(TiError code, const char* whose);

// Returns the code.
TiError store_failure(Failure failure);
void clear_failures();

// Adds an entry to the last failure, if there is one.
void annotate_last_failure(detail::EntryKind kind, detail::Message text);

}  // namespace tiller::capi
