#include <thread>
#include <vector>

#include "core/errors.hpp"
#include "support/caps.h"
#include "support/testing.hpp"
#include "tiller/convert.hpp"

namespace tiller::test {

enum class Camera { kFine, kUnplugged, kDirty };

}  // namespace tiller::test

template <>
struct tiller::StatusTraits<tiller::test::Camera> : tiller::StatusDefaults<tiller::test::Camera> {
  using Camera = tiller::test::Camera;
  static constexpr const char* kDomain = "camera";
  static Code code(Camera status) { return status == Camera::kUnplugged ? Code::kUnavailable : Code::kUnknown; }
  static const char* name(Camera status) { return status == Camera::kUnplugged ? "UNPLUGGED" : nullptr; }
  static const char* hint(Camera status) { return status == Camera::kUnplugged ? "plug it in" : nullptr; }
};

namespace tiller::test {
namespace {

constexpr Site kThere{"main.cpp", 17};

template <class... Args>
std::string formatted(const char* format, const Args&... args) {
  return std::string(make_error(Code::kUnknown, format, args...).message());
}

TEST(Error, ReportsWhatWhereAndWhatToDo) {
  const Error error = make_error(Code::kInvalidArgument, {"{} is odd", {"half.cpp", 4}}, 7)
                          .with(context({"halving {}", kThere}, "twice"))
                          .with(note("it came from a file"))
                          .with(hint("use an even number"));
  EXPECT_EQ(to_string(error),
            "error[TI_ERROR_INVALID_ARGUMENT]: 7 is odd\n"
            "  at half.cpp:4\n"
            "  while halving twice, at main.cpp:17\n"
            "  note: it came from a file\n"
            "  help: use an even number");
  EXPECT_EQ(error.code(), Code::kInvalidArgument);
  EXPECT_EQ(error.domain(), "tiller");
  EXPECT_EQ(error.native(), -4);
  EXPECT_EQ(error.message(), "7 is odd");
  EXPECT_EQ(error.hint(), "use an even number");
}

TEST(Error, NamesTheLineThatMadeIt) {
  const Error error(Code::kIo, "no disk");
  EXPECT_EQ(error.site().line, __LINE__ - 1);
  EXPECT_THAT(error.site().file, ::testing::EndsWith("error_test.cpp"));
}

TEST(Error, NamesACFunctionWhereThereIsNoLine) {
  EXPECT_EQ(to_string(Error(Code::kIo, "no disk", {"ti_module_save", 0})),
            "error[TI_ERROR_IO]: no disk\n  in ti_module_save");
}

TEST(Error, FormatsAsSnprintfDoesAtEveryCapacity) {
  const Error error = Error(Code::kIo, "no disk").with(context("saving"));
  const std::string whole = to_string(error);
  for (size_t capacity = 0; capacity <= whole.size() + 1; ++capacity) {
    std::string buffer(whole.size() + 2, '#');
    EXPECT_EQ(error.format(buffer.data(), capacity), whole.size());
    EXPECT_EQ(buffer[capacity], '#');
    if (capacity > 0) {
      EXPECT_EQ(buffer.c_str(), whole.substr(0, capacity - 1));
    }
  }
}

TEST(Error, FormatsEveryKindOfValue) {
  EXPECT_EQ(formatted("{} {} {}", INT64_MIN, UINT64_MAX, int8_t{-3}), "-9223372036854775808 18446744073709551615 -3");
  EXPECT_EQ(formatted("{} {} {} {}", 0.1f, 0.1, 1e300, 16777217.0), "0.1 0.1 1e+300 16777217");
  EXPECT_EQ(formatted("{} {} {}", true, 'x', Camera::kDirty), "true x 2");
  EXPECT_EQ(formatted("{}{}{}", "a", std::string("b"), std::string_view("cd", 1)), "abc");
  EXPECT_EQ(formatted("{} {}", static_cast<const char*>(nullptr), reinterpret_cast<void*>(0xabc)), "(null) 0xabc");
  EXPECT_EQ(formatted("{}, {}, {}, {}", detail::Bytes{1}, detail::Bytes{1536}, detail::Bytes{96ULL << 30},
                      detail::Bytes{UINT64_MAX}),
            "1 byte, 1.5 KiB, 96 GiB, 16 EiB");
}

TEST(Error, NeverInterpretsUsersText) {
  const std::string text = "100%s %n {} {0} {{";
  EXPECT_EQ(Error(Code::kUnknown, text).message(), text);
  EXPECT_EQ(formatted("{} then {}", text, 1), text + " then 1");
  EXPECT_EQ(Error(Code::kUnknown).with(context(text)).frames()[0].text, text);
}

TEST(Error, ShowsTheWrongNumberOfValues) {
  EXPECT_EQ(formatted("{} {}", 1), "1 {}");
  EXPECT_EQ(formatted("{}", 1, 2), "1 [unused: 2]");
}

TEST(Error, IsNeverASuccess) {
  EXPECT_EQ(Error(Code::kSuccess).code(), Code::kUnknown);
  EXPECT_EQ(Error(Code::kIncomplete).code(), Code::kUnknown);
}

TEST(Error, PrintsACodeFromALaterReleaseByNumber) {
  EXPECT_EQ(to_string(Error(static_cast<Code>(-200), "new", {})), "error[-200]: new");
}

TEST(Error, FramesCanBeWalkedFromTheInnermost) {
  const Error error = Error(Code::kIo).with(context("reading")).with(note("n")).with(context({"starting", kThere}));
  std::vector<std::string_view> texts;
  for (const Error::Frame frame : error.frames()) texts.push_back(frame.text);
  EXPECT_THAT(texts, ElementsAre("reading", "starting"));
  EXPECT_EQ(error.frames()[1].site.line, 17);
  EXPECT_EQ(error.frames()[2].text, "");
}

TEST(Error, CopiesGoTheirOwnWays) {
  const Error shared = Error(Code::kIo, "base");
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([shared, i] {
      for (int n = 0; n < 1000; ++n) ASSERT_EQ(shared.with(context("{}", i)).frames()[0].text, std::to_string(i));
    });
  }
  threads.clear();
  EXPECT_EQ(shared.frames().size(), 0);
}

using ErrorLimits = Capped<::testing::Test>;

TEST_F(ErrorLimits, KeepAtMost256PiecesOfText) {
  Error error(Code::kIo);
  for (int i = 0; i < 257; ++i) error = error.with(context("level {}", i));
  EXPECT_EQ(error.frames().size(), 256);
  EXPECT_EQ(error.frames()[255].text, "level 255");
}

TEST(Error, KeepsItsCodesAndSiteWhenMemoryIsShort) {
  ASSIGN(const auto injection, testing::inject({.point = FaultPoint::kAllocation, .persistent = true}));
  const Error own = make_error(Code::kIo, {"lost {}", kThere}, "text").with(context("lost too"));
  const Error native = check(Camera::kUnplugged, kThere).map_error(context("lost")).error();
  EXPECT_EQ(to_string(own), "error[TI_ERROR_IO]: a file could not be read or written\n  at main.cpp:17");
  EXPECT_EQ(to_string(native), "error[TI_ERROR_UNAVAILABLE]: UNPLUGGED (1)\n  at main.cpp:17\n  help: plug it in");
}

TEST(Check, TakesAUsersOwnStatusTypeAndAllocatesNothing) {
  ASSIGN(const auto counter, testing::inject({.point = FaultPoint::kAllocation, .nth = 0}));
  EXPECT_OK(check(Camera::kFine));
  const Error error = check(Camera::kUnplugged).error();
  EXPECT_EQ(error.site().line, __LINE__ - 1);
  EXPECT_TRUE(error.is(Camera::kUnplugged) && error.is(Code::kUnavailable) && !error.is(Camera::kDirty));
  EXPECT_EQ(error.domain(), "camera");
  EXPECT_THAT(to_string(check(Camera::kDirty).error()), HasSubstr("error[TI_ERROR_UNKNOWN]: camera status 2"));
  EXPECT_EQ(counter.calls(), 0);
}

TEST(Backtrace, IsAddedOnlyWhenAskedFor) {
  setenv("TILLER_BACKTRACE", "1", 1);
  in_fresh_process([] {
    EXPECT_THAT(to_string(check(Camera::kDirty).error()),
                AllOf(HasSubstr("\n  backtrace:\n    #0 "), HasSubstr("tiller_core_test+0x")));
  });
  unsetenv("TILLER_BACKTRACE");
  EXPECT_THAT(to_string(Error(Code::kIo)), Not(HasSubstr("backtrace")));
}

[[gnu::noinline]] std::string report_from_depth(int depth) {
  return depth == 0 ? to_string(check(Camera::kDirty).error()) : report_from_depth(depth - 1) + "";
}

TEST_F(ErrorLimits, KeepThe31InnermostFramesOfABacktrace) {
  setenv("TILLER_BACKTRACE", "1", 1);
  in_fresh_process([] {
    const std::string text = report_from_depth(31);
    EXPECT_THAT(text, Not(HasSubstr("#31 ")));
    // A long path to this program fills the text first.
    EXPECT_THAT(text, ::testing::AnyOf(HasSubstr("#30 "), ::testing::SizeIs(::testing::Gt(4096))));
  });
  unsetenv("TILLER_BACKTRACE");
}

TEST(Convert, GivesAnErrorCodeThatComparesWithCodesAndConditions) {
  const std::error_code code = to_error_code(Error(Code::kOutOfMemory, "full"));
  EXPECT_EQ(code, Code::kOutOfMemory);
  EXPECT_EQ(code, std::errc::not_enough_memory);
  EXPECT_NE(to_error_code(Error(Code::kDeviceLost)), std::errc::not_enough_memory);
  EXPECT_EQ(code.message(), "out of memory");
}

TEST(Convert, ThrowsTheWholeError) {
  EXPECT_EQ(value_or_throw(Result<int>(3)), 3);
  try {
    value_or_throw(check(Camera::kUnplugged));
    FAIL() << "nothing was thrown";
  } catch (const Exception& exception) {
    EXPECT_TRUE(exception.error().is(Camera::kUnplugged));
    EXPECT_THAT(exception.what(), HasSubstr("help: plug it in"));
  }
}

}  // namespace
}  // namespace tiller::test
