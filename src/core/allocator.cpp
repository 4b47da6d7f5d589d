#include "tiller/allocator.hpp"

#include <sched.h>

#include <atomic>
#include <cstdlib>

#include "core/errors.hpp"
#include "core/intercept.hpp"

namespace tiller {
namespace {

enum State : int { kOpen, kChanging, kInUse };

constinit std::atomic<State> state = kOpen;
constinit Allocator current = {[](size_t size, void*) { return std::malloc(size); },
                               [](void* block, size_t, void*) { std::free(block); }};

// Moves from kOpen to `next`, waiting out a change on another thread. False if the allocator is already in use.
bool leave_open(State next) {
  for (State seen = kOpen; !state.compare_exchange_weak(seen, next); seen = kOpen) {
    if (seen == kInUse) return false;
    sched_yield();
  }
  return true;
}

}  // namespace

Result<void> set_allocator(const Allocator& allocator, Site site) {
  // The messages are static, since allocating one would rule out a second attempt.
  return detail::at(site, [&]() -> Result<void> {
    if (allocator.allocate == nullptr || allocator.deallocate == nullptr) {
      return fail(detail::static_error(Code::kArgumentNull, "an allocator needs both allocate and deallocate"));
    }
    if (!leave_open(kChanging)) {
      return fail(detail::static_error(Code::kInvalidState,
                                       "Tiller has already allocated memory; set the allocator before any other call"));
    }
    current = allocator;
    state.store(kOpen);
    return {};
  });
}

void* detail::allocate(size_t size) {
  if (state.load(std::memory_order_acquire) != kInUse) leave_open(kInUse);
  if (intercept(FaultPoint::kAllocation, "allocate") != 0) return nullptr;
  return current.allocate(size, current.user_data);
}

void detail::deallocate(void* block, size_t size) {
  if (block != nullptr) current.deallocate(block, size, current.user_data);
}

}  // namespace tiller
