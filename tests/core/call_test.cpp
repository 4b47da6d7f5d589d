#include "support/testing.hpp"
#include "tiller/driver.hpp"
#include "tiller/testing.hpp"

namespace tiller::test {
namespace calls {

enum class Lens : int32_t { kBroken, kFocused, kDirty };

}  // namespace calls
}  // namespace tiller::test

template <>
struct tiller::StatusTraits<tiller::test::calls::Lens> : tiller::StatusDefaults<tiller::test::calls::Lens> {
  static constexpr const char* kDomain = "lens";
  static constexpr bool ok(test::calls::Lens status) { return status == test::calls::Lens::kFocused; }
};

namespace tiller::test::calls {

using testing::FaultPoint;

int calls_made = 0;

CUresult cuReserve(CUresult status) { return ++calls_made, status; }
Lens focus() { return ++calls_made, Lens::kFocused; }

struct Api {
  template <class Function>
  CUresult run(const Function& function) const {
    return function();
  }
};

TEST(Call, NamesTheFunctionAndShowsTheExpressionAndTheLine) {
  calls_made = 0;
  EXPECT_OK(TILLER_CALL(cuReserve(CUDA_SUCCESS)));
  const Result<void> result = TILLER_CALL(calls::cuReserve(CUDA_ERROR_OUT_OF_MEMORY));
  const std::string line = std::to_string(__LINE__ - 1);
  ASSERT_THAT(result, FailsWith(Code::kOutOfMemory, HasSubstr("in calls::cuReserve(CUDA_ERROR_OUT_OF_MEMORY), at ")));
  EXPECT_THAT(result, FailsWith(Code::kOutOfMemory, HasSubstr("call_test.cpp:" + line)));
  EXPECT_EQ(result.error().call(), "cuReserve");
  EXPECT_TRUE(result.error().is(CUDA_ERROR_OUT_OF_MEMORY));
  EXPECT_EQ(calls_made, 2);
}

TEST(Call, TakesLambdasMembersAndPlainValues) {
  const Api api[1];
  const auto [status, unused] = std::pair(CUDA_ERROR_INVALID_VALUE, 0);
  EXPECT_EQ(TILLER_CALL((api + 0)->run([] { return CUDA_ERROR_INVALID_VALUE; })).error().code(),
            Code::kInvalidArgument);
  EXPECT_EQ(TILLER_CALL(api->run<CUresult (*)()>([] { return CUDA_ERROR_INVALID_VALUE; })).error().call(), "run");
  EXPECT_EQ(TILLER_CALL(status).error().call(), "status");
}

TEST(Call, CanBeFailedByNameWithoutRunning) {
  calls_made = 0;
  ASSIGN(const auto injection,
         testing::inject({.point = FaultPoint::kCall, .function = "cuReserve", .nth = 2, .status = 2}));
  EXPECT_OK(TILLER_CALL(focus()));
  EXPECT_OK(TILLER_CALL(cuReserve(CUDA_SUCCESS)));
  EXPECT_THAT(TILLER_CALL(cuReserve(CUDA_SUCCESS)), FailsWith(CUDA_ERROR_OUT_OF_MEMORY));
  EXPECT_OK(TILLER_CALL(cuReserve(CUDA_SUCCESS)));
  EXPECT_EQ(calls_made, 3);
  EXPECT_EQ(injection.first_failed(), "cuReserve");
}

TEST(Call, IsSweptWhateverItsStatusType) {
  const auto scenario = []() -> Result<void> {
    TILLER_TRY(TILLER_CALL(cuReserve(CUDA_SUCCESS)));
    return TILLER_CALL(focus());
  };
  std::vector<std::string> failed;
  const auto note = [&](uint64_t, const Result<void>& result) {
    failed.emplace_back(result ? "" : result.error().call());
  };
  EXPECT_THAT(testing::sweep({.point = FaultPoint::kCall}, scenario, note), IsOkAndHolds(2));
  EXPECT_THAT(failed, ::testing::ElementsAre("cuReserve", "focus"));
}

TEST(Call, KeepsFailingAfterAStickyStatusUntilTheInjectionIsDropped) {
  {
    ASSIGN(const auto injection, testing::inject({.point = FaultPoint::kCall, .status = CUDA_ERROR_ILLEGAL_ADDRESS}));
    for (int i = 0; i < 3; ++i) EXPECT_THAT(TILLER_CALL(cuReserve(CUDA_SUCCESS)), FailsWith(Code::kDeviceLost));
    EXPECT_OK(TILLER_CALL(focus()));
  }
  EXPECT_OK(TILLER_CALL(cuReserve(CUDA_SUCCESS)));
}

}  // namespace tiller::test::calls
