#include "module/hash.hpp"

#include <cinttypes>
#include <cstdio>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tiller::detail {

size_t Hash::format(char* buffer, size_t capacity) const {
  return static_cast<size_t>(std::snprintf(buffer, capacity, "%016" PRIx64 "%016" PRIx64, high, low));
}

[[gnu::noinline]] Hash hash_of(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

void Hasher::add(std::span<const std::byte> bytes) {
  const Hash chain[] = {hash_, hash_of(bytes)};
  hash_ = hash_of(std::as_bytes(std::span(chain)));
}

}  // namespace tiller::detail
