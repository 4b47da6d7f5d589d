// tiller/testing.h

#include "tiller/testing.hpp"

#include "call.hpp"
#include "tiller/testing.h"

using namespace tiller;
using namespace tiller::capi;

namespace {

Result<testing::Fault> to_cpp(const TiFaultOptions* options) {
  TILLER_TRY_ASSIGN(const TiFaultOptions known, read_options(REQUIRE(options)));
  return testing::Fault{static_cast<testing::FaultPoint>(known.point), text_or_empty(known.function), known.nth,
                        known.status, known.persistent != 0};
}

}  // namespace

TiError ti_fault_inject(const TiFaultOptions* options, TiFault* fault) {
  return create(__func__, fault, [&](Call& call) -> Result<testing::Injection> {
    return testing::inject(TILLER_TRY_VALUE(to_cpp(options)), call.site);
  });
}

TiError ti_fault_destroy(TiFault fault) { return destroy(__func__, fault); }

TiError ti_fault_get_info(TiFault fault, TiFaultInfo* info) {
  return fill_info(__func__, info, [&](Call& call) -> Result<TiFaultInfo> {
    const testing::Injection& injection = USE(fault);
    return TiFaultInfo{
        .calls = injection.calls(), .failures = injection.failures(), .first_failed = injection.first_failed().data()};
  });
}

TiError ti_fault_sweep(const TiFaultOptions* options, TiError (*scenario)(void*),
                       void (*inspect)(uint64_t, TiError, void*), void* user_data, uint64_t* runs) {
  return get(__func__, runs, [&](Call& call) -> Result<uint64_t> {
    TILLER_TRY_ASSIGN(const testing::Fault fault, to_cpp(options));
    REQUIRE(scenario);
    REQUIRE(inspect);
    return testing::sweep(
        fault, [&] { return scenario(user_data); },
        [&](uint64_t nth, TiError outcome) { inspect(nth, outcome, user_data); }, call.site);
  });
}
