// tiller/c/error.h

#include <algorithm>

#include "call.hpp"
#include "tiller/detail/cuda_status.hpp"
#include "tiller/explain.hpp"

using namespace tiller;
using namespace tiller::capi;

namespace {

TiError report(const Failure* failure, const TextBuffer& buffer) {
  if (!buffer.usable()) return TI_ERROR_ARGUMENT_NULL;
  if (failure == nullptr) return buffer.write("");
  return buffer.write(*failure) == TI_ERROR_INCOMPLETE ? TI_ERROR_INCOMPLETE : failure->code;
}

int32_t native_of(const Failure& failure) {
  return detail::ErrorAccess::is_native(failure.error) ? failure.error.native() : failure.code;
}

TiStatus status_to_c(const StatusInfo& status) {
  return {static_cast<TiError>(status.code),
          status.native,
          status.domain,
          c_str_or_empty(status.name),
          c_str_or_empty(status.description),
          c_str_or_empty(status.hint)};
}

Result<void> check_status(const char* domain, int32_t native) {
  static constexpr detail::Domain kDomains[] = {
      {"driver", detail::describe_driver}, {"runtime", detail::describe_runtime}, {"nvrtc", detail::describe_nvrtc}};
  const std::string_view name = REQUIRE(domain);
  for (const detail::Domain& known : kDomains) {
    if (name != known.name) continue;
    if (native == 0) return {};
    return fail(detail::native_error(known, native, known.describe(native).code, nullptr, {}));
  }
  return fail(Code::kInvalidArgument, "status {} is said to be of the domain '{}'; use driver, runtime or nvrtc",
              native, name);
}

}  // namespace

TiError ti_get_last_error(uint64_t* message_size, char* message) {
  return report(last_failure(), {message_size, message});
}

TiError ti_get_first_error(uint64_t* message_size, char* message) {
  return report(first_failure(), {message_size, message});
}

void ti_set_last_error(TiError error, const char* message) {
  if (error == TI_ERROR_SUCCESS) clear_failures();
  if (error >= TI_ERROR_SUCCESS) return;
  const auto code = static_cast<Code>(error);
  const std::string_view text = text_or_empty(message);
  store_failure({text.empty() ? detail::static_error(code, "") : Error(code, text, {}), error, true});
}

// It pins no handle, so it does without run(), which may need memory.
TiError ti_status_check(const char* domain, int32_t native) { return flatten(__func__, check_status(domain, native)); }

const char* ti_last_error_get_domain() {
  return last_failure() != nullptr ? last_failure()->error.status().domain : "tiller";
}

int32_t ti_last_error_get_native() { return last_failure() != nullptr ? native_of(*last_failure()) : 0; }

void ti_last_error_add_context(const char* text) {
  Failure* failure = last_failure();
  if (failure == nullptr || text == nullptr) return;
  failure->error = failure->error.with(detail::during(text));
  failure->verbatim = false;
}

const char* ti_error_get_name(TiError error) {
  const char* name = code_name(static_cast<Code>(error));
  return name != nullptr ? name : "(a TiError that this release does not know)";
}

TiError ti_error_explain(const char* name_or_number, uint64_t* count, TiStatus* matches) {
  if (count == nullptr && matches != nullptr) return TI_ERROR_ARGUMENT_NULL;
  const uint64_t capacity = matches != nullptr ? *count : 0;
  const TiError code = get(__func__, count, [&](Call&) -> Result<uint64_t> {
    StatusInfo found[4];  // One for each domain.
    const size_t total = std::min(explain(REQUIRE(name_or_number), found), std::size(found));
    std::transform(found, found + std::min<size_t>(total, capacity), matches, status_to_c);
    return total;
  });
  return matches != nullptr && *count > capacity ? TI_ERROR_INCOMPLETE : code;
}

// It does not go through run(), whose own failure would replace the one that the caller is trying to keep.
TiError ti_error_object_take(TiErrorObject* error) {
  if (error == nullptr) return TI_ERROR_ARGUMENT_NULL;
  *error = nullptr;
  if (last_failure() == nullptr) return TI_ERROR_SUCCESS;
  Result<Reservation> reservation = Reservation::make();
  if (!reservation) return static_cast<TiError>(reservation.error().code());
  *error = publish<TiErrorObject>(*reservation, *last_failure());
  clear_failures();
  return TI_ERROR_SUCCESS;
}

TiError ti_error_object_raise(TiErrorObject error) {
  run(__func__, [&](Call& call) -> Result<void> {
    store_failure(USE(error));
    return {};
  });
  return last_failure()->code;
}

TiError ti_error_object_get_info(TiErrorObject error, TiErrorObjectInfo* info) {
  return fill_info(__func__, info, [&](Call& call) -> Result<TiErrorObjectInfo> {
    const Failure& failure = USE(error);
    const TiStatus status = status_to_c(failure.error.status());
    return TiErrorObjectInfo{.code = failure.code,
                             .native = native_of(failure),
                             .frame_count = count_of(failure.error.frames()),
                             .domain = status.domain,
                             .native_name = status.name,
                             .message = failure.error.message().data(),
                             .function = c_str_or_empty(failure.error.site().file),
                             .call = failure.error.call().data(),
                             .hint = failure.error.hint().data(),
                             .log = failure.error.log().data()};
  });
}

TiError ti_error_object_get_frame(TiErrorObject error, uint32_t index, const char** text) {
  return get(__func__, text, [&](Call& call) -> Result<const char*> {
    const Error::Frames frames = USE(error).error.frames();
    if (index >= frames.size()) return fail(index_out_of_range(index, frames.size(), "frame"));
    return frames[index].text.data();
  });
}

TiError ti_error_object_format(TiErrorObject error, uint64_t* size, char* text) {
  return print(__func__, size, text, [&](Call& call) -> Result<Failure> { return USE(error); });
}

TiError ti_error_object_destroy(TiErrorObject error) { return destroy(__func__, error); }
