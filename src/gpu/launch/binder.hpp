// Checks an argument against a parameter, and finds the bytes for the driver. Launches, graphs and fills all use it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/plain_launch.hpp"
#include "gpu/stream/stream_state.hpp"

namespace tiller::detail {

// Lives on the stack for one launch. The values that it points to are in it, or in the arguments.
class Binder : ArgumentAccess {
 public:
  static constexpr size_t kMaxParameters = 512;

  // Fails with kArgumentOutOfRange for a kernel with more parameters, or more Arrays, than a Binder has room for.
  [[nodiscard]] static Result<void> can_hold(const Signature& signature);

  // An argument's number of elements (axis -1), its extent along an axis, or its value as an integer.
  [[nodiscard]] static Result<uint64_t> extent_of(const Argument& argument, int32_t axis);

  // The memory that an argument refers to, or null.
  static Allocation* allocation_of(const Argument& argument) {
    if (kind(argument) == Kind::kBuffer) return Access::peek<Allocation>(buffer(argument));
    return kind(argument) == Kind::kView ? Access::peek<Allocation>(view(argument).buffer()) : nullptr;
  }

  // Completes the message of a failure from bind() or extent_of().
  [[gnu::cold]] static Error with_subject(const Error& error, Message subject);

  // What an argument must be to need no more checks than PlainParameter::takes makes.
  static PlainParameter plain(const DeviceState& device, const Parameter& parameter);

  // `taker` names what has the parameters, as in "but the kernel takes f32".
  explicit Binder(const DeviceState& device, const char* taker = "the kernel takes") : device_(device), taker_(taker) {}

  // The parameter's value. A failure's message lacks its subject: "is f64, but the kernel takes f32".
  [[nodiscard]] Result<const void*> bind(const Argument& argument, const Parameter& parameter);

 private:
  static constexpr size_t kScratchWords = 1024;

  static void describe(Writer& out, const Argument& argument);

  Result<const void*> bind_value(const Argument& argument, const Parameter& parameter);
  Result<const void*> bind_integer(const Argument& argument, const Parameter& parameter);
  Result<const void*> bind_memory(const Argument& argument, const Parameter& parameter);
  Result<void> reachable(const AnyBuffer& memory) const;
  uint64_t* take_words(size_t count) { return scratch_ + std::exchange(used_words_, used_words_ + count); }
  [[gnu::cold]] Result<const void*> mismatch(const Argument& argument, const Parameter& parameter) const;

  const DeviceState& device_;
  const char* const taker_;
  size_t used_words_ = 0;
  uint64_t scratch_[kScratchWords];  // Left uninitialised, since clearing it would cost more than the launch's checks.
};

}  // namespace tiller::detail
