#include "last_error.hpp"

#include <pthread.h>

#include <new>
#include <utility>

#include "core/mutex.hpp"
#include "core/writer.hpp"

namespace tiller::capi {
namespace {

// Plain bytes, because registering a thread_local's destructor allocates, and aborts if that fails. A pthread key does
// the destructor's work.
struct ThreadState {
  alignas(Failures) std::byte storage[sizeof(Failures)];
  bool stored;
};

TILLER_THREAD_LOCAL ThreadState state = {};
constinit pthread_once_t key_once = PTHREAD_ONCE_INIT;
constinit pthread_key_t key = {};
constinit bool has_key = false;

Failures* failures() { return state.stored ? std::launder(reinterpret_cast<Failures*>(state.storage)) : nullptr; }

bool clear_at_thread_exit() {
  pthread_once(&key_once, [] { has_key = pthread_key_create(&key, [](void*) { clear_failures(); }) == 0; });
  return has_key && pthread_setspecific(key, &state) == 0;
}

// An Error that has been moved from keeps its codes and its site.
void drop_text(Error& error) { const Error text = std::move(error); }

}  // namespace

size_t Failure::format(char* buffer, size_t capacity) const {
  return verbatim ? detail::format_to(buffer, capacity, error.message()) : error.format(buffer, capacity);
}

const Failure* last_failure() { return state.stored ? &failures()->last : nullptr; }

const Failure* first_failure() { return state.stored ? &failures()->first : nullptr; }

Error failure_for(TiError code, const char* whose) {
  if (last_failure() != nullptr && last_failure()->code == code) return last_failure()->error;
  return make_error(static_cast<Code>(code), "{} failed, and stored no error", whose);
}

TiError store_failure(Failure failure) {
  if (!clear_at_thread_exit()) drop_text(failure.error);  // It would leak.
  if (state.stored) {
    Failures& stored = *failures();
    stored.first_is_last = stored.first.code == TI_ERROR_TIMED_OUT && failure.code != TI_ERROR_TIMED_OUT;
    if (stored.first_is_last) stored.first = failure;
    stored.last = std::move(failure);
  } else {
    new (state.storage) Failures{failure, failure};
    state.stored = true;
  }
  return failures()->last.code;
}

void annotate_last_failure(detail::EntryKind kind, detail::Message text) {
  Failures* stored = failures();
  if (stored == nullptr) return;
  stored->last.error = detail::annotated(stored->last.error, kind, text);
  stored->last.verbatim = false;
  if (stored->first_is_last) stored->first = stored->last;
}

KeptFailures::KeptFailures() {
  if (state.stored) kept_ = *failures();
}

KeptFailures::~KeptFailures() {
  clear_failures();
  if (!kept_) return;
  new (state.storage) Failures(std::move(*kept_));
  state.stored = true;
}

void clear_failures() {
  if (state.stored) failures()->~Failures();
  state.stored = false;
}

}  // namespace tiller::capi
