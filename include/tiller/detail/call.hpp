// Not part of the API: what TILLER_CALL expands to.
#pragma once

#include <cstdint>
#include <tl/expected.hpp>
#include <type_traits>

#include "tiller/error.hpp"

namespace tiller::detail {

// Set while tiller::testing has a fault in force.
extern bool calls_are_watched;

// Whether that fault fails this call. If so, injected_status() then says how, on the same thread.
[[gnu::cold]] bool fails_by_injection(const char* expression);
[[gnu::cold]] int32_t injected_status();

[[gnu::always_inline]] inline bool is_injected(const char* expression) {
  return __builtin_expect(__atomic_load_n(&calls_are_watched, __ATOMIC_RELAXED), 0) && fails_by_injection(expression);
}

// Stands in a conditional beside the call that it replaces, and so takes that call's type.
struct InjectedStatus {
  template <class Status, class = std::enable_if_t<std::is_scalar_v<Status>>>
  operator Status() const {
    const auto status = static_cast<Status>(injected_status());
    if constexpr (kIsStatus<Status>) {
      if (StatusTraits<Status>::ok(status)) return Status{};  // Where the default of 1 means success.
    }
    return status;
  }
};

// `expression` is static.
[[gnu::cold]] Error failed_call(const Domain& domain, int32_t native, Code code, const char* expression, Site site);

template <class Status>
[[nodiscard]] tl::expected<void, Error> check_call(Status status, const char* expression, Site site = Site::here()) {
  if constexpr (is_known_status<Status>()) {
    using Traits = StatusTraits<Status>;
    if (__builtin_expect(Traits::ok(status), 1)) return {};
    Traits::on_failure(status);
    return tl::unexpected<Error>(
        failed_call(kDomainOf<Status>, static_cast<int32_t>(status), Traits::code(status), expression, site));
  } else {
    return {};
  }
}

}  // namespace tiller::detail
