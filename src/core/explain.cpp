#include "tiller/explain.hpp"

#include <strings.h>

#include <charconv>
#include <cstring>

#include "core/status_tables.hpp"

namespace tiller {

size_t explain(std::string_view name_or_number, std::span<StatusInfo> matches) {
  int32_t number = 0;
  const char* end = name_or_number.data() + name_or_number.size();
  const auto parsed = std::from_chars(name_or_number.data(), end, number);
  const bool is_number = parsed.ec == std::errc{} && parsed.ptr == end;

  size_t count = 0;
  const auto consider = [&](int32_t value, const char* name, StatusInfo (*describe)(int32_t)) {
    const bool match = is_number ? value == number
                                 : std::strlen(name) == name_or_number.size() &&
                                       strncasecmp(name, name_or_number.data(), name_or_number.size()) == 0;
    if (!match) return;
    if (count < matches.size()) matches[count] = describe(value);
    ++count;
  };
  for (const auto& status : detail::tiller_statuses()) consider(status.native, status.name, detail::describe_tiller);
  for (const auto& [value, name] : detail::driver_names()) consider(value, name, detail::describe_driver);
  for (const auto& [value, name] : detail::runtime_names()) consider(value, name, detail::describe_runtime);
  for (const auto& [value, name] : detail::nvrtc_names()) consider(value, name, detail::describe_nvrtc);
  return count;
}

}  // namespace tiller
