// The functions that a driver provides to kernels: vprintf, __assertfail, malloc and free.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "emulator/engine/code.hpp"

namespace tiller::emulator {

// One thread's call.
struct BuiltinCall {
  Warp& warp;
  const Instruction& at;
  unsigned lane;
  std::array<uint64_t, 5> arguments;
};

struct Builtin {
  std::string_view name;
  size_t argument_count;
  uint64_t (*run)(const BuiltinCall&);  // It may fault the warp.
};

// Null if there is none of that name.
const Builtin* find_builtin(std::string_view name);

}  // namespace tiller::emulator
