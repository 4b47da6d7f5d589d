// The stack of diagnostic handlers behind a Runtime.
#pragma once

#include <cstddef>

#include "core/mutex.hpp"
#include "core/object.hpp"
#include "tiller/diagnostic.hpp"

namespace tiller::detail {

// Counted apart from its Runtime, so that a HandlerGuard can outlive that.
class Handlers : public Object {
 public:
  using Function = bool (*)(const Diagnostic&, void* user_data);
  enum class Wait { kNo, kForCalls };

  [[nodiscard]] Result<HandlerGuard> attach(Function function, void* user_data, void (*delete_user_data)(void*));

  // False if no such handler is attached.
  bool detach(HandlerId id, Wait wait);
  void detach_all();

  // Allocates nothing, and holds no lock while a handler runs.
  [[nodiscard]] Result<bool> emit(const Diagnostic& diagnostic);

  // Emits a failure that has no caller to return to.
  void report(const Error& error, Severity severity = Severity::kError);

 private:
  struct Entry;

  Entry* begin_call(HandlerId older_than);
  void drop(Entry* entry);

  Mutex mutex_;
  Condition call_ended_;
  Entry* newest_ = nullptr;
};

}  // namespace tiller::detail
