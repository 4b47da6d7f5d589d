#include "core/field.hpp"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/text.hpp"

namespace tiller::detail {
namespace {

// [[fill]align][sign][#][0][width][.precision][type]. Each character is 0 where it was left out.
struct Spec {
  static constexpr int kMaxWidth = 999;
  static constexpr int kMaxDigits = 99;  // Of a real number's precision.

  bool has_number_flags() const { return sign != 0 || alternate || zeros; }

  std::string_view fill = " ";
  char align = 0;
  char sign = 0;
  bool alternate = false;
  bool zeros = false;
  int width = 0;
  int precision = -1;
  char type = 0;
};

bool is_one_of(char c, const char* set) { return c != 0 && std::strchr(set, c) != nullptr; }

// The first `count` UTF-8 characters. Leaves in `count` how many more there was room for.
std::string_view first_characters(std::string_view text, int& count) {
  size_t end = 0;
  for (; count > 0 && end < text.size(); --count) {
    do {
      ++end;
    } while (end < text.size() && (text[end] & 0xc0) == 0x80);
  }
  return slice(text, 0, end);
}

bool parse_spec(std::string_view text, Spec& spec) {
  const auto take = [&](const char* set) -> char {
    const char c = !text.empty() && is_one_of(text[0], set) ? text[0] : '\0';
    if (c != 0) text.remove_prefix(1);
    return c;
  };
  const auto take_number = [&] {
    int number = 0;
    for (char c = 0; number <= Spec::kMaxWidth && (c = take("0123456789")) != 0;) number = 10 * number + (c - '0');
    return number;
  };
  int one = 1;
  if (const auto fill = first_characters(text, one); fill.size() < text.size() && is_one_of(text[fill.size()], "<>^")) {
    spec.fill = fill;
    text.remove_prefix(fill.size());
  }
  spec.align = take("<>^");
  spec.sign = take("+- ");
  spec.alternate = take("#") != 0;
  spec.zeros = take("0") != 0;
  spec.width = take_number();
  if (take(".") != 0) {
    if (text.empty() || !is_one_of(text[0], "0123456789")) return false;
    spec.precision = take_number();
  }
  spec.type = take("aAbBcdeEfFgGopsxX");
  return text.empty() && spec.width <= Spec::kMaxWidth && spec.precision <= Spec::kMaxWidth;
}

bool is_whole_number(FormatKind kind, char type) {
  using enum FormatKind;
  if (kind == kSigned || kind == kUnsigned) return type == 0 || is_one_of(type, "bBdoxX");
  return (kind == kBool || kind == kChar || kind == kAddress) && is_one_of(type, "bBdoxX");
}

bool suits(const Spec& spec, FormatKind kind) {
  using enum FormatKind;
  if (is_whole_number(kind, spec.type)) return spec.precision < 0;
  if (kind == kFloat || kind == kDouble) {
    return spec.precision <= Spec::kMaxDigits && (spec.type == 0 || is_one_of(spec.type, "aAeEfFgG"));
  }
  const char own_type = kind == kAddress ? 'p' : kind == kBool || kind >= kTerminatedText ? 's' : 'c';
  return (spec.type == 0 || spec.type == own_type) && !spec.has_number_flags() &&
         (spec.precision < 0 || kind == kText || kind == kTerminatedText);
}

// Pads what `write` writes, which leaves `room` of the width unused.
template <class Write>
void write_padded(Writer& out, const Spec& spec, char usual_align, int room, const Write& write) {
  const char align = spec.align != 0 ? spec.align : usual_align;
  const int before = align == '>' ? room : align == '^' ? room / 2 : 0;
  for (int i = 0; i < before; ++i) out.write(spec.fill);
  write();
  for (int i = before; i < room; ++i) out.write(spec.fill);
}

void write_text(Writer& out, const Spec& spec, std::string_view text, char usual_align = '<') {
  if (int most = spec.precision; most >= 0) text = first_characters(text, most);
  int room = spec.width;
  first_characters(text, room);
  write_padded(out, spec, usual_align, room, [&] { out.write(text); });
}

void write_number(Writer& out, const Spec& spec, bool negative, std::string_view prefix, std::string_view digits) {
  const std::string_view sign = negative ? "-" : spec.sign == '+' ? "+" : spec.sign == ' ' ? " " : "";
  const int room = spec.width - static_cast<int>(sign.size() + prefix.size() + digits.size());
  const int zeros = spec.zeros && spec.align == 0 ? room : 0;
  write_padded(out, spec, '>', room - zeros, [&] {
    out.write(sign);
    out.write(prefix);
    for (int i = 0; i < zeros; ++i) out.write("0");
    out.write(digits);
  });
}

void write_whole(Writer& out, const Spec& spec, uint64_t bits, bool is_signed) {
  const bool negative = is_signed && static_cast<int64_t>(bits) < 0;
  const unsigned base = is_one_of(spec.type, "xX") ? 16 : is_one_of(spec.type, "bB") ? 2 : spec.type == 'o' ? 8 : 10;
  char digits[64];
  char* const end = digits + sizeof digits;
  char* first = end;
  for (uint64_t left = negative ? -bits : bits; left != 0 || first == end; left /= base) {
    *--first = (spec.type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[left % base];
  }
  const char prefix[] = {'0', spec.type};
  const size_t prefix_size = !spec.alternate || base == 10 ? 0 : base != 8 ? 2 : static_cast<size_t>(bits != 0);
  write_number(out, spec, negative, {prefix, prefix_size}, {first, end});
}

[[gnu::noinline]] void write_real(Writer& out, Spec spec, double value, bool single) {
  char digits[312 + Spec::kMaxDigits];  // The largest double has 309 before its point.
  const double size = std::fabs(value);
  const auto print = [&](char type, int precision) {
    char format[] = "%#.*g";
    format[4] = type;
    if (!spec.alternate) format[1] = '-';  // A flag that does nothing without a width.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    std::snprintf(digits, sizeof digits, format, precision, size);
#pragma GCC diagnostic pop
  };
  if (spec.type != 0 || spec.precision >= 0) {
    print(spec.type != 0 ? spec.type : 'g', spec.precision);
  } else {  // The fewest digits that read back as the same number: 0.1, not 0.100000001.
    for (int precision = 6; precision <= 17; ++precision) {
      print('g', precision);
      if (single ? std::strtof(digits, nullptr) == static_cast<float>(size) : std::strtod(digits, nullptr) == size)
        break;
    }
  }
  spec.zeros = spec.zeros && std::isfinite(value);
  const bool has_0x = is_one_of(spec.type, "aA") && std::isfinite(value);
  write_number(out, spec, std::signbit(value), "", digits + (has_0x ? 2 : 0));
}

void write_suited(Writer& out, const Spec& spec, FieldValue value) {
  using enum FormatKind;
  const FormatWord& word = value.words[0];
  if (is_whole_number(value.kind, spec.type)) {
    const uint64_t bits = value.kind == kChar ? word.integer & 0xff : word.integer;
    return write_whole(out, spec, bits, value.kind == kSigned);
  }
  switch (value.kind) {
    case kFloat:
    case kDouble: return write_real(out, spec, word.real, value.kind == kFloat);
    case kBool: return write_text(out, spec, word.integer != 0 ? "true" : "false");
    case kTerminatedText:
    case kText: return write_text(out, spec, text_of(value));
    case kAddress: {
      Spec hexadecimal = spec;
      hexadecimal.alternate = true;
      hexadecimal.type = 'x';
      return write_whole(out, hexadecimal, word.integer, false);
    }
    case kObject: {
      const size_t size = spec.width > 0 ? value.words[1].print(word.address, nullptr, 0) : 0;
      const int room = size < Spec::kMaxWidth ? spec.width - static_cast<int>(size) : 0;
      return write_padded(out, spec, '<', room, [&] { out.write_object(value.words); });
    }
    default: {
      const char character[] = {static_cast<char>(word.integer), '\0'};
      return write_text(out, spec, character, value.kind == kChar ? '<' : '>');
    }
  }
}

}  // namespace

std::string_view text_of(FieldValue value) {
  const auto* text = static_cast<const char*>(value.words[0].address);
  if (value.kind == FormatKind::kText) return {text, value.words[1].integer};
  return text != nullptr ? text : "(null)";
}

void write_field(Writer& out, FieldValue value, std::string_view spec) {
  Spec parsed;
  if (spec.empty() || (parse_spec(spec, parsed) && suits(parsed, value.kind))) return write_suited(out, parsed, value);
  write_suited(out, {}, value);
  out.print(" [bad format {{:{}}}]", spec);
}

}  // namespace tiller::detail
