#include "emulator/engine/values.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <random>

namespace tiller::test {
namespace {

uint64_t ones(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

struct Format {
  unsigned fraction;
  unsigned exponent;

  int bias() const { return (1 << (exponent - 1)) - 1; }
  uint64_t sign() const { return uint64_t{1} << (fraction + exponent); }
  uint64_t infinity() const { return ones(exponent) << fraction; }
  uint64_t power(int n) const { return static_cast<uint64_t>(std::clamp(n, 1 - bias(), bias()) + bias()) << fraction; }
};

std::optional<Format> format_of(const std::string& type) {
  if (type.starts_with("bf16")) return Format{7, 8};
  if (type.starts_with("f16")) return Format{10, 5};
  if (type == "f32") return Format{23, 8};
  if (type == "f64") return Format{52, 11};
  return std::nullopt;
}

std::vector<uint64_t> edges_of(const std::string& type) {
  if (type == "pred") return {0, 1};
  if (type == "count") return {0, 1, 2, 7, 8, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65, 127, 255, 256, 261, 0xffffffff};
  std::vector<uint64_t> edges;
  if (const std::optional<Format> f = format_of(type)) {
    const uint64_t half = uint64_t{1} << (f->fraction - 1);
    for (const uint64_t magnitude : {uint64_t{0},      uint64_t{1},         ones(f->fraction),  ones(f->fraction) + 1,
                                     f->power(-25),    f->power(-24),       f->power(-1),       f->power(0) - 1,
                                     f->power(0),      f->power(0) + 1,     f->power(0) + half, f->power(1) + half / 2,
                                     f->power(7),      f->power(8),         f->power(15),       f->power(16) - 1,
                                     f->power(31) - 1, f->power(31),        f->power(32),       f->power(63),
                                     f->power(64),     f->power(-126) - 1,  f->power(128),      f->infinity() - 1,
                                     f->infinity(),    f->infinity() + half}) {
      edges.insert(edges.end(), {magnitude, magnitude | f->sign()});
    }
    return edges;
  }
  edges = {0, 1, 2, 3, 10, ~uint64_t{0}, ~uint64_t{1}, ~uint64_t{6}, 0x5555555555555555, 0x807f80ff01fe7f80};
  for (const unsigned bit : {7, 8, 15, 16, 23, 24, 31, 32, 53, 63}) {
    edges.insert(edges.end(), {ones(bit), ones(bit) + 1, ones(bit) + 2, ~ones(bit)});
  }
  return edges;
}

// Uniform bits are nearly all huge or tiny, so most values are drawn from where results are interesting.
uint64_t random_value(const std::string& type, std::mt19937_64& random) {
  const uint64_t bits = random();
  const uint64_t choice = random();
  if (type == "count") return bits % 70;
  if (choice % 4 == 0) return bits;
  const std::optional<Format> f = format_of(type);
  if (!f) return static_cast<int64_t>(bits) >> (choice >> 8) % 64;
  const int spread = choice % 4 == 1 ? 40 : 4;
  const uint64_t fraction = bits & ones(f->fraction) & ~ones((choice >> 32) % f->fraction);  // Short ones make ties.
  return (bits & f->sign()) | f->power(static_cast<int>((choice >> 8) % (2 * spread)) - spread) | fraction;
}

std::vector<uint64_t> generate(const std::string& type, unsigned position) {
  std::mt19937_64 random(20240229 + position);
  const std::vector<uint64_t> edges = edges_of(type);
  constexpr unsigned kSide = 52;  // The longest list of edges.
  std::vector<uint64_t> values;
  for (unsigned i = 0; i < kCases; ++i) {
    const uint64_t edge = position == 0 ? i % kSide : position == 1 ? i / kSide : random();
    uint64_t value = i < kSide * kSide ? edges[edge % edges.size()] : random_value(type, random);
    if (type.ends_with("x2")) value = (value & 0xffff) | edges[random() % edges.size()] << 16;
    values.push_back(value & ones(width_of(type)));
  }
  return values;
}

}  // namespace

const std::vector<uint64_t>& operand_values(const std::string& type, unsigned position) {
  static std::map<std::pair<std::string, unsigned>, std::vector<uint64_t>> made;
  std::vector<uint64_t>& values = made[{type, position}];
  if (values.empty()) values = generate(type, position);
  return values;
}

unsigned width_of(const std::string& type) {
  if (type == "pred") return 1;
  if (type == "count" || type.ends_with("x2")) return 32;
  return std::stoi(type.substr(type.find_first_of("123456789")));
}

uint64_t without_nan_payload(uint64_t bits, const std::string& type) {
  if (type[0] != 'f' && type[1] != 'f') return bits;
  const Format format = format_of(type).value_or(Format{});
  const auto plain = [&](uint64_t value) {
    return (value & ~format.sign()) > format.infinity() ? format.sign() - 1 : value;
  };
  return type.back() == '2' && type != "f32" ? plain(bits >> 16) << 16 | plain(bits & 0xffff) : plain(bits);
}

}  // namespace tiller::test
