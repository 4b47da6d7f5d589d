#include "tiller/target.hpp"

#include "core/writer.hpp"
#include "module/image/image.hpp"
#include "module/lexing.hpp"

namespace tiller {

bool detail::is_target(Target target) {
  const auto& [sm, suffix, driver_version] = target;
  return sm >= 10 && sm <= 999 && (suffix == 0 || (suffix == 'a' && sm >= 90) || (suffix == 'f' && sm >= 100));
}

Result<Target> Target::parse(std::string_view name, Site site) {
  Target target;
  std::string_view rest = name;
  if (detail::take(rest, "sm_") && !rest.starts_with('0') && detail::take_number(rest, target.sm)) {
    if (rest == "a" || rest == "f") target.suffix = rest[0];
    if ((rest.empty() || target.suffix != 0) && detail::is_target(target)) return target;
  }
  return fail(make_error(Code::kInvalidArgument, {"'{}' is not a target", site}, name)
                  .with(hint("write sm_87 for compute capability 8.7; the suffix 'a' exists from sm_90a, and 'f' from "
                             "sm_100f")));
}

size_t Target::format(char* buffer, size_t capacity) const {
  return detail::format_to(buffer, capacity, "sm_{}{}", sm, std::string_view(&suffix, suffix != 0 ? 1 : 0));
}

}  // namespace tiller
