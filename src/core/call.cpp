// Calls that the user makes, and that TILLER_CALL or TI_CALL sees as text.

#include "tiller/detail/call.hpp"

#include "core/errors.hpp"
#include "core/intercept.hpp"
#include "core/text.hpp"

namespace tiller::detail {
namespace {

TILLER_THREAD_LOCAL int32_t status_to_inject = 0;

}  // namespace

constinit bool calls_are_watched = false;

std::string_view function_in(std::string_view expression) {
  std::string_view name = expression;
  bool named = false;
  int angles = 0;
  for (size_t at = 0; at < expression.size(); ++at) {
    const char c = expression[at];
    if (c == '(' && named && angles == 0) break;
    if (c == '<') ++angles;
    if (c == '>' && angles > 0) --angles;
    if (angles > 0 || !is_identifier_byte(c)) continue;
    const size_t start = at;
    while (at + 1 < expression.size() && is_identifier_byte(expression[at + 1])) ++at;
    name = slice(expression, start, at + 1);
    named = true;
  }
  return name;
}

bool fails_by_injection(const char* expression) {
  status_to_inject = intercept(FaultPoint::kCall, expression);
  return status_to_inject != 0;
}

int32_t injected_status() { return status_to_inject; }

Error failed_call(const Domain& domain, int32_t native, Code code, const char* expression, Site site) {
  return annotated(native_error(domain, native, code, expression, site), EntryKind::kCall,
                   message(function_in(expression)));
}

}  // namespace tiller::detail
