// Packs a function's virtual registers into a frame.
//
// Compilers give nearly every value a register of its own, and each costs a warp 128 or 256 bytes. Values that live
// within one straight run of instructions share their places, which keeps a block's frames in the processor's cache.
// A register that only ever holds a constant, a parameter or a special register needs no place at all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "emulator/engine/code.hpp"

namespace tiller::emulator {

constexpr uint64_t kMostRegisterBytes = uint64_t{16} << 20;

// A branch, as two indices into Code::instructions.
struct Jump {
  size_t from;
  size_t to;
};

// The function's instructions are those from `first` on. On entry, an operand's offset from kFirstRegister is the
// number of its virtual register, below `count`. On return it is a place in the frame, and some copies are gone, with
// `jumps` moved to match. Returns the frame's size.
uint64_t assign_registers(Code& code, size_t first, std::span<Jump> jumps, uint32_t count);

}  // namespace tiller::emulator
