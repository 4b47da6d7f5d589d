// XXH3 with 128 bits. It finds accidents, and is no defence against an attacker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace tiller::detail {

struct Hash {
  constexpr bool operator==(const Hash&) const = default;

  // Writes 32 hexadecimal digits. Behaves as snprintf does.
  size_t format(char* buffer, size_t capacity) const;

  uint64_t low = 0;
  uint64_t high = 0;
};

Hash hash_of(std::span<const std::byte> bytes);

// Hashes a sequence of pieces. Their boundaries count: "ab", "c" differs from "a", "bc".
class Hasher {
 public:
  void add(std::span<const std::byte> bytes);
  void add(std::string_view text) { add(std::as_bytes(std::span(text))); }
  void add(uint64_t number) { add(std::as_bytes(std::span(&number, 1))); }

  Hash hash() const { return hash_; }

 private:
  Hash hash_;
};

}  // namespace tiller::detail
