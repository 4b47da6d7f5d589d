// Small helpers for bits, sizes and sets of lanes.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace tiller::emulator {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

// The low `bits` (1 to 64) of a value, with their sign or with zeros above them.
constexpr uint64_t extend(uint64_t value, unsigned bits, bool with_sign) {
  const unsigned spare = 64 - bits;
  return with_sign ? static_cast<uint64_t>(static_cast<int64_t>(value << spare) >> spare) : value & low_bits(bits);
}

constexpr unsigned kWarpSize = 32;

// A set of a warp's lanes, one bit each.
using Lanes = uint32_t;
constexpr Lanes kAllLanes = ~Lanes{0};

template <typename T>
using PerLane = std::array<T, kWarpSize>;

constexpr Lanes lane_bit(unsigned lane) { return Lanes{1} << lane; }
constexpr unsigned first_lane(Lanes lanes) { return std::countr_zero(lanes); }

// lane_bit as a table. Loops that read it vectorise on processors that cannot shift each element by its own amount.
inline constexpr PerLane<Lanes> kLaneBits = [] {
  PerLane<Lanes> bits{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

// for (unsigned lane : Each{lanes})
struct Each {
  Lanes rest;

  [[nodiscard]] Each begin() const { return *this; }
  [[nodiscard]] static Each end() { return {0}; }
  unsigned operator*() const { return first_lane(rest); }
  void operator++() { rest &= rest - 1; }
  bool operator==(const Each&) const = default;
};

// Zeroed bytes that begin and end on cache lines.
class Storage {
 public:
  explicit Storage(size_t bytes = 0) { resize(bytes); }
  void resize(size_t bytes) { lines_.resize(align_up(bytes, sizeof(Line)) / sizeof(Line)); }
  [[nodiscard]] std::byte* data() { return reinterpret_cast<std::byte*>(lines_.data()); }
  [[nodiscard]] const std::byte* data() const { return reinterpret_cast<const std::byte*>(lines_.data()); }
  [[nodiscard]] size_t size() const { return lines_.size() * sizeof(Line); }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  std::vector<Line> lines_;
};

}  // namespace tiller::emulator
