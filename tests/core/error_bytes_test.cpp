#include "tiller/error_bytes.hpp"

#include <string>

#include "support/testing.hpp"
#include "tiller/driver.hpp"
#include "tiller/testing.hpp"

namespace tiller::test {
namespace saved {

std::string bytes_of(const Error& error) {
  std::string bytes(error_to_bytes(error, nullptr, 0), '\0');
  EXPECT_EQ(error_to_bytes(error, bytes.data(), bytes.size()), bytes.size());
  return bytes;
}

Result<Error> restored(const std::string& bytes) { return error_from_bytes(bytes.data(), bytes.size()); }

std::string report_of(const Error& error) {
  std::string text(error.format(nullptr, 0), '\0');
  error.format(text.data(), text.size() + 1);
  return text;
}

CUresult cuGrow() { return CUDA_ERROR_OUT_OF_MEMORY; }

Error full_error() {
  const Error error = TILLER_CALL(cuGrow()).error().with(context("loading {}", "weights")).with(note("a note"));
  return detail::annotated(error, detail::EntryKind::kLog, detail::message("the log")).with(context("starting"));
}

TEST(ErrorBytes, GiveBackAnErrorThatAnswersAndPrintsTheSame) {
  Error deep(Code::kIo, std::string_view("a\0b", 3));
  for (int i = 0; i < 300; ++i) deep = deep.with(context("level {}", i));
  for (const Error& error : {full_error(), Error(Code::kIo, {}, {}), check(CUDA_ERROR_ILLEGAL_ADDRESS).error(),
                             Error(Code::kTimedOut, "late").with(hint("wait")), deep}) {
    ASSIGN(const Error copy, restored(bytes_of(error)));
    EXPECT_EQ(report_of(copy), report_of(error));
    EXPECT_EQ(bytes_of(copy), bytes_of(error));
    EXPECT_EQ(copy.code(), error.code());
    EXPECT_EQ(copy.domain(), error.domain());
    EXPECT_EQ(copy.native(), error.native());
    EXPECT_EQ(copy.message(), error.message());
    EXPECT_EQ(copy.call(), error.call());
    EXPECT_EQ(copy.log(), error.log());
    EXPECT_EQ(copy.frames().size(), error.frames().size());
    EXPECT_STREQ(copy.site().file, error.site().file);
  }
  EXPECT_TRUE(must(restored(bytes_of(full_error()))).is(CUDA_ERROR_OUT_OF_MEMORY));
}

TEST(ErrorBytes, OfTheFirstFormatAreStillRead) {
  using namespace std::string_literals;
  const std::string bytes =
      "TIER\1\0\0\0\230\377\377\377\230\377\377\377\7\0\0\0\0\0\0\0\0\0\0\0\6\0\0\0a.cpp\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\10\0\0\0no disk\2\0\0\0\11\0\0\0\6\0\0\0b.cpp\7\0\0\0saving\32\261\325\350"s;
  EXPECT_EQ(report_of(must(restored(bytes))), "error[TI_ERROR_IO]: no disk\n  at a.cpp:7\n  while saving, at b.cpp:9");
}

TEST(ErrorBytes, LeaveNothingDanglingInAnErrorThatWasMovedFrom) {
  Error copy = must(restored(bytes_of(full_error())));
  static_cast<void>(Error(std::move(copy)));
  EXPECT_THAT(report_of(copy), HasSubstr("OUT_OF_MEMORY"));  // NOLINT(bugprone-use-after-move)
}

TEST(ErrorBytes, AreWrittenWholeOrNotAtAll) {
  const Error error = full_error();
  std::string bytes(bytes_of(error).size() - 1, 'x');
  EXPECT_EQ(error_to_bytes(error, bytes.data(), bytes.size()), bytes.size() + 1);
  EXPECT_EQ(bytes, std::string(bytes.size(), 'x'));
}

TEST(ErrorBytes, GiveAnErrorWhenDamaged) {
  const std::string bytes = bytes_of(full_error());
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] ^= 0x10;
    EXPECT_THAT(restored(changed), FailsWith(Code::kCorruptedData)) << i;
    EXPECT_THAT(restored(bytes.substr(0, i)), FailsWith(Code::kCorruptedData)) << i;
  }
  EXPECT_THAT(restored(bytes + "x"), FailsWith(Code::kCorruptedData));
  EXPECT_THAT(error_from_bytes(nullptr, 8), FailsWith(Code::kArgumentNull));
}

TEST(ErrorBytes, WithAGoodChecksumAndAnyContentsAreReadSafely) {
  const auto summed = [](std::string bytes) {
    uint32_t sum = 0x811c9dc5;
    for (size_t i = 0; i + 4 < bytes.size(); ++i) sum = (sum ^ static_cast<uint8_t>(bytes[i])) * 0x01000193;
    return bytes.replace(bytes.size() - 4, 4, reinterpret_cast<const char*>(&sum), 4);
  };
  const std::string bytes = bytes_of(full_error());
  for (size_t i = 0; i < 256 * bytes.size(); i += 85) {
    std::string changed = bytes;
    changed[i / 256] = static_cast<char>(i);
    const Result<Error> read = restored(summed(changed));
    EXPECT_THAT(report_of(read ? *read : read.error()), ::testing::StartsWith("error["));
  }
  std::string newer = bytes;
  newer[4] = 2;
  EXPECT_THAT(restored(summed(newer)), FailsWith(Code::kNotSupported, HasSubstr("format 2")));
}

TEST(ErrorBytes, AreNeverReadInPartForLackOfMemory) {
  const std::string bytes = bytes_of(full_error());
  const auto inspect = [](uint64_t, const Result<Error>& read) { EXPECT_THAT(read, FailsWith(Code::kOutOfMemory)); };
  EXPECT_THAT(testing::sweep(
                  {}, [&] { return restored(bytes); }, inspect),
              IsOkAndHolds(::testing::Gt(6)));
}

}  // namespace saved
}  // namespace tiller::test
