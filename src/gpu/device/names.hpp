// Numbers that stand for the names of kernels and graphs. A launch notes only the number, and so does a failed check,
// since nothing that passes through a kernel may be followed as an address.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/linked_list.hpp"
#include "core/mutex.hpp"
#include "core/writer.hpp"

namespace tiller::detail {

enum class NameId : uint32_t { kNone = 0 };

// Lives in whatever owns the text.
struct Name : Link {
  NameId id = NameId::kNone;
  const char* prefix = "";
  std::string_view text;
};

class Names {
 public:
  // Gives the name an id, unless it has one.
  NameId add(Name& name, const char* prefix, std::string_view text);

  // For the owner's destructor. A copy is kept for a while, since a report may come after the module has gone.
  void remove(Name& name);

  // Slow, since it serves only failures.
  void write(Writer& out, NameId id) const;

 private:
  struct Copy {
    NameId id;
    char text[124];
  };

  mutable Mutex mutex_;
  LinkedList<Name> live_;
  uint32_t last_id_ = 0;
  Copy removed_[128] = {};
  size_t removals_ = 0;
};

}  // namespace tiller::detail
