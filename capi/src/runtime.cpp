// tiller/c/runtime.h

#include "tiller/runtime.hpp"

#include <ctime>

#include "call.hpp"
#include "tiller/allocator.hpp"
#include "tiller/detail/native_call.hpp"
#include "tiller/version.hpp"

using namespace tiller;
using namespace tiller::capi;

// NOLINTNEXTLINE(misc-redundant-expression): the C header has its own copy of the version.
static_assert(TI_VERSION == TI_MAKE_VERSION(TILLER_VERSION_MAJOR, TILLER_VERSION_MINOR, TILLER_VERSION_PATCH));

namespace {

TiLibraryInfo library_to_c(const LibraryInfo& library) {
  return {.version = library.version, .path = library.path.data()};
}

}  // namespace

uint32_t ti_library_get_version() { return TI_VERSION; }

TiError ti_library_set_allocator(const TiAllocator* allocator) {
  return run(__func__, [&](Call& call) -> Result<void> {
    TILLER_TRY_ASSIGN(const TiAllocator known, read_options(allocator));
    return set_allocator({known.allocate, known.deallocate, known.user_data}, call.site);
  });
}

TiError ti_runtime_create(const TiRuntimeOptions* options_or_null, TiRuntime* runtime) {
  return create(__func__, runtime, [&](Call& call) -> Result<Runtime> {
    TILLER_TRY_ASSIGN(const TiRuntimeOptions options, read_options(options_or_null));
    return Runtime::create({text_or_empty(options.driver), text_or_empty(options.nvrtc), options.allow_emulator != 0,
                            options.wait_after_launch != 0},
                           call.site);
  });
}

TiError ti_runtime_destroy(TiRuntime runtime) { return destroy(__func__, runtime); }

TiError ti_runtime_get_driver(TiRuntime runtime, TiLibraryInfo* info) {
  return fill_info(__func__, info, [&](Call& call) -> Result<TiLibraryInfo> {
    return USE(runtime).driver(call.site).map(library_to_c);
  });
}

TiError ti_runtime_get_nvrtc(TiRuntime runtime, TiLibraryInfo* info) {
  return fill_info(__func__, info, [&](Call& call) -> Result<TiLibraryInfo> {
    return USE(runtime).nvrtc(call.site).map(library_to_c);
  });
}

TiError ti_runtime_get_device_count(TiRuntime runtime, int32_t* count) {
  return get(__func__, count, [&](Call& call) -> Result<int> { return USE(runtime).device_count(call.site); });
}

TiError ti_runtime_get_driver_function(TiRuntime runtime, const char* symbol, TiDriverFunction* function) {
  return get(__func__, function, [&](Call& call) -> Result<TiDriverFunction> {
    TILLER_TRY_ASSIGN(void* found, detail::find_in_driver(USE(runtime), REQUIRE(symbol)));
    return reinterpret_cast<TiDriverFunction>(found);
  });
}

int64_t ti_timeout_until(int64_t monotonic_ns) {
  if (monotonic_ns == TI_FOREVER || monotonic_ns <= 0) return monotonic_ns;
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return monotonic_ns - (now.tv_sec * 1'000'000'000 + now.tv_nsec);
}
