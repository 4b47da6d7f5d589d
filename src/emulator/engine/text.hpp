// The pieces from which the engine's messages are built.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace tiller::emulator {

struct Hex {
  uint64_t value;
};

inline void append(std::string& text, std::string_view piece) { text += piece; }
void append(std::string& text, Hex number);
void append(std::string& text, std::integral auto number) { text += std::to_string(number); }

template <typename... Pieces>
[[gnu::noinline]] std::string concat(const Pieces&... pieces) {
  std::string text;
  (append(text, pieces), ...);
  return text;
}

// "1 byte", "2 bytes".
std::string count_of(uint64_t count, std::string_view noun);

// The C++ spelling of a symbol, or the symbol itself if it is not mangled.
std::string demangle(std::string_view symbol);

// 0 inside the range, and otherwise how far outside it.
uint64_t distance_from(uint64_t address, uint64_t base, uint64_t size);

// "4 bytes before", "8 bytes into" or "0 bytes past the end of".
std::string position_in(uint64_t address, uint64_t base, uint64_t size);

}  // namespace tiller::emulator
