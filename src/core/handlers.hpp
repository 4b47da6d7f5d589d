// The stack of diagnostic handlers behind a Runtime.
#pragma once

#include <cstddef>

#include "core/object.hpp"
#include "core/vector.hpp"
#include "tiller/diagnostic.hpp"

namespace tiller::detail {

// Counted apart from its Runtime, so that a HandlerGuard can outlive that.
class Handlers : public Object {
 public:
  using Function = bool (*)(const Diagnostic&, void* user_data);
  enum class Wait { kNo, kForCalls };

  Handlers();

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
  struct Attached {
    HandlerId id;
    Entry* entry;  // Null once it has been detached.
  };

  Attached* first_not_older_than(HandlerId id);
  Entry* begin_call(HandlerId older_than);
  static void drop(Entry* entry);

  Vector<Attached> attached_;  // Oldest first, and so in order of id.
  size_t detached_ = 0;        // How many of those are null.
};

}  // namespace tiller::detail
