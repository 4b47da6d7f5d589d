#include <cmath>
#include <string>

#include "support/testing.hpp"
#include "tiller/element_type.hpp"

namespace tiller::test {
namespace {

template <class... Values>
std::string message_of(const char* format, const Values&... values) {
  return std::string(make_error(Code::kUnknown, format, values...).message());
}

TEST(Fields, WriteWholeNumbersAsStdFormatDoes) {
  EXPECT_EQ(message_of("{:x} {:X} {:#x} {:#010x} {:b} {:#b} {:o} {:#o} {:#o}", 255, 255, 255, 255, 5, 5, 8, 8, 0),
            "ff FF 0xff 0x000000ff 101 0b101 10 010 0");
  EXPECT_EQ(message_of("[{:5}] [{:<5}] [{:^5}] [{:*>5}] [{:05}] [{:<05}]", 42, 42, 42, 42, -42, 42),
            "[   42] [42   ] [ 42  ] [***42] [-0042] [42   ]");
  EXPECT_EQ(message_of("{:+} {: } {:-} {:x} {:c} {:d} {:d}", 1, 1, 1, -255, 65, 'A', true), "+1  1 1 -ff A 65 1");
  EXPECT_EQ(message_of("{} {:b}", INT64_MIN, UINT64_MAX), "-9223372036854775808 " + std::string(64, '1'));
}

TEST(Fields, WriteRealNumbersAsStdFormatDoes) {
  EXPECT_EQ(message_of("{:.1f} {:f} {:.2e} {:.3} {:G} {:a}", 1.26, 0.5f, 1234.5, 3.14159, 1e-10, 1.5),
            "1.3 0.500000 1.23e+03 3.14 1E-10 1.8p+0");
  EXPECT_EQ(message_of("[{:8.2f}] [{:+08.2f}] [{:#.0f}] [{:06}] [{}]", -1.5, 1.5, 2.0, -INFINITY, -0.0),
            "[   -1.50] [+0001.50] [2.] [  -inf] [-0]");
  EXPECT_EQ(message_of("{:.99f}", -1.7e308).size(), 1 + 309 + 1 + 99);
}

TEST(Fields, PadAndCutTextByWholeCharacters) {
  EXPECT_EQ(message_of("[{:>8}] [{:6}] [{:.2}] [{:·^7s}] [{:>6}]", "name", "größe", "größe", "ab", true),
            "[    name] [größe ] [gr] [··ab···] [  true]");
  EXPECT_EQ(message_of("{:.3}", "größe"), "grö");
  EXPECT_EQ(message_of("[{:>5}] [{:>6}]", kElementType<float>, reinterpret_cast<void*>(16)), "[  f32] [  0x10]");
}

TEST(Fields, MayBeNumberedAndBracesMayBeDoubled) {
  EXPECT_EQ(message_of("{1} {0:x} {1}", 255, "b"), "b ff b");
  EXPECT_EQ(message_of("{{{}}} {{}}", 1), "{1} {}");
  EXPECT_EQ(message_of("struct { int a; } {name} {} {", 1), "struct { int a; } {name} 1 {");
}

TEST(Fields, ShowAMistakeAndLoseNoValue) {
  EXPECT_EQ(message_of("{:q} {}", 1, 2), "1 [bad format {:q}] 2");
  EXPECT_EQ(message_of("{:.1f} {:x}", 7, "a"), "7 [bad format {:.1f}] a [bad format {:x}]");
  EXPECT_EQ(message_of("{:999}", 1).size(), 999);
  EXPECT_EQ(message_of("{:1000} {:.100f}", 1, 2.0), "1 [bad format {:1000}] 2 [bad format {:.100f}]");
  EXPECT_EQ(message_of("{:99999999999}", 1), "1 [bad format {:99999999999}]");
  EXPECT_EQ(message_of("{} {:x} {7}", 1), "1 {:x} {7}");
  EXPECT_EQ(message_of("%d {}", 1, 2.5, "c"), "%d 1 [unused: 2.5, c]");
}

TEST(Fields, AreNotLookedForInTextThatHasNoValuesOrIsOne) {
  EXPECT_EQ(message_of("{{a}} {} {:x}"), "{{a}} {} {:x}");
  EXPECT_EQ(message_of("{}", "{{a}} {}"), "{{a}} {}");
}

}  // namespace
}  // namespace tiller::test
