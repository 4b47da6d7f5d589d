// Every macro, in functions whose value and error types are awkward.

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <variant>

#include "support/testing.hpp"
#include "tiller/argument.hpp"

namespace tiller::test {
namespace matrix {

struct FromAnything {
  template <class T>
  FromAnything(T&& given) {  // NOLINT(bugprone-forwarding-reference-overload)
    if constexpr (std::is_convertible_v<T, Error>) cause = static_cast<const Error&>(given);
  }

  std::optional<Error> cause;
};

struct FromAnyConstant {
  template <class T>
  FromAnyConstant(const T& given) {
    if constexpr (std::is_convertible_v<T, Error>) cause = static_cast<const Error&>(given);
  }

  std::optional<Error> cause;
};

struct Explicit {
  explicit Explicit(Error error) : cause(std::move(error)) {}

  std::optional<Error> cause;
};

struct MoveOnly {
  MoveOnly(Error&& error) : cause(std::make_unique<Error>(std::move(error))) {}

  std::unique_ptr<Error> cause;
};

Error cause_of(const Error& error) { return error; }
Error cause_of(const std::any& error) { return *std::any_cast<Error>(&error); }
Error cause_of(const std::variant<int, Error>& error) { return *std::get_if<Error>(&error); }
template <class E>
auto cause_of(const E& error) -> decltype(*error.cause) {
  return *error.cause;
}

Result<int> refuse() { return fail(Code::kIo, "refused {}", 1); }

template <class T, class E>
void expect_each_macro_fails() {
  using Returned = tl::expected<T, E>;
  const auto passed = []() -> Returned { std::abort(); };
  const std::function<Returned()> functions[] = {
      [&]() -> Returned {
        TILLER_TRY(refuse());
        return passed();
      },
      [&]() -> Returned {
        TILLER_TRY_ASSIGN([[maybe_unused]] const int value, refuse());
        return passed();
      },
      [&]() -> Returned { return static_cast<void>(TILLER_TRY_VALUE(refuse())), passed(); },
      [&]() -> Returned {
        TILLER_ENSURE(false, Code::kIo, "refused {}", 1);
        return passed();
      },
      []() -> Returned { TILLER_FAIL(Code::kIo, "refused {}", 1); }};
  for (const auto& function : functions) {
    const Returned returned = function();
    ASSERT_FALSE(returned.has_value()) << __PRETTY_FUNCTION__;
    EXPECT_EQ(cause_of(returned.error()).message(), "refused 1") << __PRETTY_FUNCTION__;
  }
}

template <class E, class... Values>
void expect_for_values() {
  (expect_each_macro_fails<Values, E>(), ...);
}

TEST(Macros, KeepAFailureWhateverTheValueType) {
  expect_for_values<Error, void, bool, std::any, FromAnything, FromAnyConstant, Argument, Error, Result<int>,
                    Result<void>, std::optional<Result<int>>, std::unique_ptr<int>, std::mutex,
                    std::reference_wrapper<int>, std::map<int, int>>();
}

TEST(Macros, KeepAFailureWhateverTheErrorType) {
  expect_for_values<Explicit, void, std::any, FromAnything, tl::expected<int, Explicit>>();
  expect_for_values<MoveOnly, int, FromAnything>();
  expect_for_values<std::any, int, std::any>();
  expect_for_values<FromAnything, int, FromAnything>();
  expect_for_values<FromAnyConstant, int, std::any>();
  expect_for_values<std::variant<int, Error>, int, std::any>();
}

TEST(Macros, PassUpErrorsThatAreNotTillers) {
  enum class Reason { kNone, kBusy };
  struct Wrapped {
    explicit Wrapped(Reason given) : reason(given) {}
    Reason reason;
  };
  const auto busy = []() -> tl::expected<int, Reason> { return tl::unexpected(Reason::kBusy); };
  const auto same = [&]() -> tl::expected<std::any, Reason> {
    TILLER_TRY(busy());
    return 1;
  };
  const auto wrapped = [&]() -> tl::expected<int, Wrapped> {
    TILLER_TRY(busy());
    return 1;
  };
  EXPECT_EQ(same().error(), Reason::kBusy);
  EXPECT_EQ(wrapped().error().reason, Reason::kBusy);
}

TEST(Macros, AssignToADeclarationInParenthesesAndLeaveOtherParenthesesAlone) {
  using Parts = std::pair<std::unique_ptr<int>, int>;
  const auto run = []() -> Result<int> {
    TILLER_TRY_ASSIGN((auto [high, low]), Result<Parts>(Parts(std::make_unique<int>(1), 2)));
    TILLER_TRY_ASSIGN((const std::pair<int, int> both), Result<std::pair<int, int>>({4, 8}));
    int cells[2] = {};
    auto* row = &cells;
    const auto at = [&](int i, int j) -> int& { return cells[i + j]; };
    TILLER_TRY_ASSIGN((*row)[0], Result<int>(16));
    TILLER_TRY_ASSIGN((*&at)(0, 1), Result<int>(32));
    return *high + low + both.first + both.second + cells[0] + cells[1];
  };
  EXPECT_THAT(run(), IsOkAndHolds(63));
}

}  // namespace matrix
}  // namespace tiller::test
