#include "gpu/device/names.hpp"

#include "runtime/driver.hpp"

namespace tiller::detail {

NameId Names::add(Name& name, const char* prefix, std::string_view text) {
  const Lock lock(mutex_);
  if (name.id == NameId::kNone) {
    last_id_ = last_id_ % UINT32_MAX + 1;
    name = {{}, NameId{last_id_}, prefix, text};
    live_.push_back(name);
  }
  return name.id;
}

void Names::remove(Name& name) {
  if (name.id == NameId::kNone || in_forked_child) return;
  const Lock lock(mutex_);
  live_.remove(name);
  Copy& copy = removed_[removals_++ % std::size(removed_)];
  copy.id = name.id;
  format_to(copy.text, sizeof copy.text, "{}{}", name.prefix, name.text);
}

void Names::write(Writer& out, NameId id) const {
  const Lock lock(mutex_);
  for (const Name* name = live_.first(); name != nullptr; name = live_.after(*name)) {
    if (name->id == id) return out.print("{}{}", name->prefix, name->text);
  }
  for (const Copy& copy : removed_) {
    if (copy.id == id && id != NameId::kNone) return out.write(copy.text);
  }
  out.write("a kernel");
}

}  // namespace tiller::detail
