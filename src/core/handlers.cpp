#include "core/handlers.hpp"

#include <pthread.h>

#include <algorithm>

namespace tiller {
namespace detail {
namespace {

constexpr int kMaxNesting = 16;

TILLER_THREAD_LOCAL int nesting = 0;  // How many handlers this thread is inside.

// One lock serves every Runtime, so that fork can take it: a child must not inherit it from a thread that is gone.
constinit Mutex mutex;
constinit Condition call_ended;
constinit uint64_t last_id = 0;
constinit uint64_t last_id_before_fork = 0;  // Calls of these handlers may never return.
constinit pthread_once_t fork_handlers_once = PTHREAD_ONCE_INIT;

void register_fork_handlers() {
  const auto in_child = [] {
    last_id_before_fork = last_id;
    call_ended = {};
    mutex.unlock();
  };
  pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, in_child);
}

}  // namespace

struct Handlers::Entry {
  Function function;
  void* user_data;
  void (*delete_user_data)(void*);
  HandlerId id;
  size_t users;  // The stack, while it is attached, and each call under way. Guarded by the mutex.
};

Handlers::Handlers() { pthread_once(&fork_handlers_once, register_fork_handlers); }

Result<HandlerGuard> Handlers::attach(Function function, void* user_data, void (*delete_user_data)(void*)) {
  TILLER_ENSURE(function != nullptr, Code::kArgumentNull, "the handler is null");
  void* block = allocate(sizeof(Entry));
  if (block == nullptr) return fail(out_of_host_memory());

  const Lock lock(mutex);
  if (Result<void> room = attached_.reserve(attached_.size() + 1); !room) {
    deallocate(block, sizeof(Entry));
    return fail(room.error());
  }
  auto guard = Access::wrap<HandlerGuard>(Ref<Handlers>::share(this));
  const HandlerId id = Access::handler_id(guard) = HandlerId{++last_id};
  ignore(attached_.push({id, new (block) Entry{function, user_data, delete_user_data, id, 1}}));
  return guard;
}

Handlers::Attached* Handlers::first_not_older_than(HandlerId id) {
  return std::partition_point(attached_.begin(), attached_.end(), [&](const Attached& each) { return each.id < id; });
}

bool Handlers::detach(HandlerId id, Wait wait) {
  Entry* entry = nullptr;
  {
    const Lock lock(mutex);
    Attached* found = first_not_older_than(id);
    if (found == attached_.end() || found->id != id || found->entry == nullptr) return false;
    entry = std::exchange(found->entry, nullptr);
    if (2 * ++detached_ > attached_.size()) {
      const auto is_detached = [](const Attached& each) { return each.entry == nullptr; };
      attached_.truncate(std::remove_if(attached_.begin(), attached_.end(), is_detached) - attached_.begin());
      detached_ = 0;
    }
    // A handler that waited could be waiting for itself, or for another that waits for it.
    const bool waits = wait == Wait::kForCalls && nesting == 0 && id > HandlerId{last_id_before_fork};
    while (waits && entry->users > 1) call_ended.wait(mutex);
  }
  drop(entry);
  return true;
}

void Handlers::detach_all() {
  for (HandlerId position{UINT64_MAX}; Entry* entry = begin_call(position);) {
    position = entry->id;
    detach(position, Wait::kNo);
    drop(entry);
  }
}

// The stack may change while a handler runs, so the walk goes by id, which falls from the newest to the oldest.
Handlers::Entry* Handlers::begin_call(HandlerId older_than) {
  const Lock lock(mutex);
  for (const Attached* next = first_not_older_than(older_than); next != attached_.begin();) {
    if (Entry* entry = (--next)->entry) return ++entry->users, entry;
  }
  return nullptr;
}

void Handlers::drop(Entry* entry) {
  {
    const Lock lock(mutex);
    call_ended.notify_all();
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
