#include "call.hpp"

namespace tiller::capi {

Error null_argument(const char* name) { return make_error(Code::kArgumentNull, "`{}` is null", name); }

Error index_out_of_range(uint64_t index, uint64_t count, const char* noun) {
  return make_error(Code::kArgumentOutOfRange, "there is no {} {}: the count is {}", noun, index, count);
}

TiError store_error(const char* function, Error& error) {
  detail::ErrorAccess::set_site(error, {function, 0});
  return store_failure({std::move(error)});
}

TiError run_erased(const char* function, Result<void> (*work)(const void*, Call&), const void* closure) {
  return run_inline(function, [&](Call& call) { return work(closure, call); });
}

TiError destroy_erased(const char* function, uint64_t handle, Kind kind) {
  return flatten(function, destroy_handle(handle, kind, "handle", {function, 0}));
}

}  // namespace tiller::capi
