#include "emulator/engine/code.hpp"

#include "emulator/engine/text.hpp"

namespace tiller::emulator {

std::string Code::describe(const Location& location) const {
  const auto spell = [this](SourceLine source) {
    const auto file = files.find(source.file);
    return concat(file != files.end() ? file->second : "?", ":", source.line);
  };
  if (location.user.line == 0) return concat("PTX line ", location.ptx_line);
  if (location.inner == location.user) return spell(location.user);
  return concat(spell(location.user), " (inlined from ", spell(location.inner), ")");
}

}  // namespace tiller::emulator
