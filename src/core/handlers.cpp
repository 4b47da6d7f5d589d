#include "core/handlers.hpp"

#include <atomic>

namespace tiller {
namespace detail {
namespace {

constexpr int kMaxNesting = 16;

TILLER_THREAD_LOCAL int nesting = 0;  // How many handlers this thread is inside.
constinit std::atomic<uint64_t> last_id = 0;

}  // namespace

struct Handlers::Entry {
  Function function;
  void* user_data;
  void (*delete_user_data)(void*);
  HandlerId id;
  Entry* older;
  size_t users;  // The stack, while it is attached, and each call under way. Guarded by the mutex.
};

Result<HandlerGuard> Handlers::attach(Function function, void* user_data, void (*delete_user_data)(void*)) {
  TILLER_ENSURE(function != nullptr, Code::kArgumentNull, "the handler is null");
  void* block = allocate(sizeof(Entry));
  if (block == nullptr) return fail(out_of_host_memory());

  auto guard = Access::wrap<HandlerGuard>(Ref<Handlers>::share(this));
  const Lock lock(mutex_);
  newest_ = new (block) Entry{function, user_data, delete_user_data, HandlerId{++last_id}, newest_, 1};
  Access::handler_id(guard) = newest_->id;
  return guard;
}

bool Handlers::detach(HandlerId id, Wait wait) {
  Entry* entry = nullptr;
  {
    const Lock lock(mutex_);
    Entry** link = &newest_;
    while (*link != nullptr && (*link)->id != id) link = &(*link)->older;
    if (*link == nullptr) return false;
    entry = std::exchange(*link, (*link)->older);
    // A handler that waited could be waiting for itself, or for another that waits for it.
    while (wait == Wait::kForCalls && nesting == 0 && entry->users > 1) call_ended_.wait(mutex_);
  }
  drop(entry);
  return true;
}

void Handlers::detach_all() {
  for (;;) {
    Entry* entry = nullptr;
    {
      const Lock lock(mutex_);
      if (newest_ == nullptr) return;
      entry = std::exchange(newest_, newest_->older);
    }
    drop(entry);
  }
}

// The stack may change while a handler runs, so the walk goes by id, which falls from the newest to the oldest.
Handlers::Entry* Handlers::begin_call(HandlerId older_than) {
  const Lock lock(mutex_);
  Entry* entry = newest_;
  while (entry != nullptr && entry->id >= older_than) entry = entry->older;
  if (entry != nullptr) ++entry->users;
  return entry;
}

void Handlers::drop(Entry* entry) {
  {
    const Lock lock(mutex_);
    call_ended_.notify_all();
    if (--entry->users > 0) return;
  }
  if (entry->delete_user_data != nullptr) entry->delete_user_data(entry->user_data);
  deallocate(entry, sizeof(Entry));
}

Result<bool> Handlers::emit(const Diagnostic& diagnostic) {
  TILLER_ENSURE(diagnostic.severity >= Severity::kError && diagnostic.severity <= Severity::kRemark,
                Code::kArgumentOutOfRange, "{} is not a severity", diagnostic.severity);
  TILLER_ENSURE(nesting < kMaxNesting, Code::kInvalidState, "diagnostic handlers are emitting {} deep", kMaxNesting);
  const auto self = Ref<Handlers>::share(this);  // A handler may drop the Runtime.
  HandlerId position{UINT64_MAX};
  while (Entry* entry = begin_call(position)) {
    position = entry->id;
    ++nesting;
    const bool handled = entry->function(diagnostic, entry->user_data);
    --nesting;
    drop(entry);
    if (handled) return true;
  }
  return false;
}

void Handlers::report(const Error& error, Severity severity) {
  const Site site = error.site();
  const Location location{.file = site.line != 0 ? site.file : "", .line = site.line};
  ignore(emit({.severity = severity, .location = location, .message = error.message(), .error = &error}));
}

}  // namespace detail

using detail::Access;
using detail::Handlers;

HandlerGuard& HandlerGuard::operator=(HandlerGuard&& other) noexcept {
  if (this == &other) return *this;
  detach();
  id_ = other.id_;
  Handle::operator=(std::move(other));
  return *this;
}

void HandlerGuard::detach() {
  if (const auto handlers = Access::take<Handlers>(*this)) handlers->detach(id_, Handlers::Wait::kForCalls);
}

HandlerId HandlerGuard::release() { return Access::take<Handlers>(*this) ? id_ : HandlerId{}; }

}  // namespace tiller
