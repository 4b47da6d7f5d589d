#include "emulator/engine/instructions/lanewise.hpp"

namespace tiller::emulator {
namespace {

template <typename T>
void blend_lanes(T* __restrict to, const T* __restrict from, Lanes lanes) {
#pragma GCC unroll 1  // Unrolled, it would not be vectorised.
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const auto keep = static_cast<T>(-static_cast<int32_t>((lanes & kLaneBits[lane]) == 0));
    to[lane] = (to[lane] & keep) | (from[lane] & ~keep);
  }
}

}  // namespace

void blend(uint32_t* to, const uint32_t* from, Lanes lanes) { vectorised<blend_lanes<uint32_t>>(to, from, lanes); }
void blend(uint64_t* to, const uint64_t* from, Lanes lanes) { vectorised<blend_lanes<uint64_t>>(to, from, lanes); }

const Instruction* each_lane(Warp& warp, const Instruction& in, Lanes lanes) {
  const auto [to, a, b, c, d, unused] = in.operands;
  for (const unsigned lane : Each{lanes}) {
    warp.set(to, lane, in.scalar(in.modes, warp.get(a, lane), warp.get(b, lane), warp.get(c, lane), warp.get(d, lane)));
  }
  return in.next();
}

}  // namespace tiller::emulator
