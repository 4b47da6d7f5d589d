// tiller/c/error.h and tiller/c/try.h

#include <algorithm>

#include "call.hpp"
#include "tiller/detail/cuda_status.hpp"
#include "tiller/detail/library_status.hpp"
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

StatusInfo by_name(const char* domain, int32_t native, const char* name) {
  return {domain, native, detail::code_from_name(name), name, nullptr, detail::hint_from_name(name)};
}

constexpr detail::Domain kDomains[] = {
    {"driver", detail::describe_driver},
    {"runtime", detail::describe_runtime},
    {"nvrtc", detail::describe_nvrtc},
    {"errno", detail::describe_errno},
    {"cublas", [](int32_t native) { return by_name("cublas", native, detail::cublas_name(native)); }},
    {"cufft", [](int32_t native) { return by_name("cufft", native, detail::cufft_name(native)); }},
    {"curand", [](int32_t native) { return by_name("curand", native, detail::curand_name(native)); }},
    {"cusolver", [](int32_t native) { return by_name("cusolver", native, detail::cusolver_name(native)); }},
    {"cusparse", [](int32_t native) { return by_name("cusparse", native, detail::cusparse_name(native)); }},
    {"nccl", [](int32_t native) { return by_name("nccl", native, detail::nccl_name(native)); }}};

const detail::Domain* find_domain(std::string_view name) {
  const auto* found =
      std::find_if(std::begin(kDomains), std::end(kDomains), [&](auto known) { return name == known.name; });
  return found != std::end(kDomains) ? found : nullptr;
}

// `expression` is null, or static.
Result<void> check_status(const char* domain, int32_t native, const char* expression, Site site) {
  const detail::Domain* known = find_domain(REQUIRE(domain));
  if (known == nullptr) {
    return fail(make_error(Code::kInvalidArgument,
                           {"status {} is said to be of the domain '{}'; use driver, runtime or nvrtc", site}, native,
                           domain)
                    .with(note("cublas, cufft, curand, cusolver, cusparse, nccl and errno are known too"))
                    .with(hint("ti_status_check_named takes any other library's status")));
  }
  if (native == 0) return {};
  const Code code = known->describe(native).code;
  return fail(expression != nullptr ? detail::failed_call(*known, native, code, expression, site)
                                    : detail::native_error(*known, native, code, nullptr, site));
}

const char* domain_of(const Failure* failure) {
  if (failure == nullptr || !detail::ErrorAccess::is_native(failure->error)) return "tiller";
  const detail::Domain* known = find_domain(failure->error.domain());
  return known != nullptr ? known->name : failure->error.domain().data();
}

void annotate_with(detail::EntryKind kind, const char* text) {
  if (text != nullptr) annotate_last_failure(kind, detail::message(text));
}

// It does not go through run(), whose own failure would replace the one that the caller is trying to keep.
TiError take(const Failure* failure, TiErrorObject* error) {
  if (error == nullptr) return TI_ERROR_ARGUMENT_NULL;
  *error = nullptr;
  if (failure == nullptr) return TI_ERROR_SUCCESS;
  Result<Reservation> reservation = Reservation::make();
  if (!reservation) return static_cast<TiError>(reservation.error().code());
  *error = publish<TiErrorObject>(*reservation, *failure);
  clear_failures();
  return TI_ERROR_SUCCESS;
}

// A function of the caller's may return a code without storing an error.
void make_last(TiError code) {
  if (last_failure() != nullptr && last_failure()->code == code) return;
  store_failure({failure_for(code, "a function"), code});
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
TiError ti_status_check(const char* domain, int32_t native) {
  return flatten(__func__, check_status(domain, native, nullptr, {}));
}

TiError ti_status_check_named(const char* domain, int32_t native, const char* name_or_null) {
  return flatten(__func__, [&]() -> Result<void> {
    REQUIRE(domain);
    return native == 0 ? Result<void>() : fail(detail::named_status_error(domain, native, name_or_null));
  }());
}

TiBool ti_call_is_injected(const char* expression) { return expression != nullptr && detail::is_injected(expression); }

int32_t ti_call_get_injected() { return detail::injected_status(); }

TiError ti_call_check(const char* domain, int32_t native, const char* expression, const char* file, uint32_t line) {
  const Result<void> checked = check_status(domain, native, expression, {file, line});
  return checked ? TI_ERROR_SUCCESS : store_failure({checked.error()});
}

TiError ti_error_pass_up(TiError code, const char* expression, const char* file, uint32_t line) {
  if (code >= TI_ERROR_SUCCESS) return code;
  make_last(code);
  const Site stored = last_failure()->error.site();
  if (stored.line == line && stored.file == file) return code;  // A TI_CALL on this line has said it all.
  annotate_last_failure(
      detail::EntryKind::kContext,
      detail::message("calling {}, at {}:{}", detail::function_in(text_or_empty(expression)), file, line));
  return code;
}

const char* ti_last_error_get_domain() { return domain_of(last_failure()); }
const char* ti_first_error_get_domain() { return domain_of(first_failure()); }

int32_t ti_last_error_get_native() { return last_failure() != nullptr ? native_of(*last_failure()) : 0; }
int32_t ti_first_error_get_native() { return first_failure() != nullptr ? native_of(*first_failure()) : 0; }

void ti_last_error_add_context(const char* text) { annotate_with(detail::EntryKind::kContext, text); }
void ti_last_error_add_note(const char* text) { annotate_with(detail::EntryKind::kNote, text); }
void ti_last_error_set_hint(const char* text) { annotate_with(detail::EntryKind::kHint, text); }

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

TiError ti_error_object_take(TiErrorObject* error) { return take(last_failure(), error); }

TiError ti_error_object_take_first(TiErrorObject* error) { return take(first_failure(), error); }

TiError ti_error_object_catch(TiError code, TiErrorObject* error) {
  if (code < TI_ERROR_SUCCESS) make_last(code);
  take(code < TI_ERROR_SUCCESS ? last_failure() : nullptr, error);
  clear_failures();
  return code;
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

TiError ti_error_object_to_bytes(TiErrorObject error, uint64_t* size, void* bytes) {
  const uint64_t capacity = size != nullptr && bytes != nullptr ? *size : 0;
  const TiError code = get(__func__, size, [&](Call& call) -> Result<uint64_t> {
    const Failure& failure = USE(error);
    return detail::error_to_bytes(failure.error, {static_cast<uint32_t>(failure.code), failure.verbatim}, bytes,
                                  capacity);
  });
  return code == TI_ERROR_SUCCESS && bytes != nullptr && *size > capacity ? TI_ERROR_INCOMPLETE : code;
}

TiError ti_error_object_from_bytes(const void* bytes, uint64_t size, TiErrorObject* error) {
  return create(__func__, error, [&](Call&) -> Result<Failure> {
    detail::SavedExtras extras;
    TILLER_TRY_ASSIGN(const Error saved, detail::error_from_bytes(bytes, size, extras));
    const auto code = static_cast<TiError>(extras[0]);
    return code < TI_ERROR_SUCCESS ? Failure{saved, code, extras[1] != 0} : Failure{saved};
  });
}

TiError ti_error_object_destroy(TiErrorObject error) { return destroy(__func__, error); }
