// Queuing a plain launch. Every instruction here is counted by the benchmarks.

#include "core/plain_launch.hpp"

#include "gpu/launch/kernel_state.hpp"
#include "gpu/launch/launch.hpp"
#include "gpu/stream/stream_state.hpp"

namespace tiller::detail {
namespace {

using LaunchEntry = decltype(Driver::cuLaunchKernel);

// Not statuses of the driver's.
constexpr int32_t kNotPlain = -2;
constexpr int32_t kNotEntered = -3;

// Gives the driver's status. `kCall` is one of the entry's two ways of calling it.
template <auto kCall>
[[gnu::always_inline]] inline int32_t issue(StreamState& stream, const KernelState& kernel, const PlainShape& shape,
                                            void** values, const Site& site) {
  stream.queue.busy.store(true, std::memory_order_relaxed);
  const int32_t status = (kernel.device->driver.cuLaunchKernel.*kCall)(
      kernel.native, shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0], shape.block[1], shape.block[2],
      shape.shared_bytes, stream.native, values, nullptr);
  if (UNLIKELY(status != 0)) return status;
  stream.lane->remember(kernel.label, site);
  return 0;
}

[[gnu::always_inline]] inline int32_t check_and_issue(StreamState& stream, const KernelState& kernel,
                                                      const PlainShape& shape, void** values, const Site& site) {
  if (UNLIKELY(stream.device.get() != kernel.device)) return kNotPlain;
  if (UNLIKELY(stream.capture.load(std::memory_order_relaxed) != nullptr)) return kNotPlain;
  if (UNLIKELY(static_cast<int>(shape.threads) > kernel.attributes.max_threads_per_block)) return kNotPlain;
  if (UNLIKELY(shape.shared_bytes > kernel.allowed_shared_bytes.load(std::memory_order_acquire))) return kNotPlain;
  if (UNLIKELY(!kernel.device->is_entered())) return kNotEntered;
  return issue<&LaunchEntry::unchecked>(stream, kernel, shape, values, site);
}

// For any status but 0 and kNotPlain.
[[gnu::noinline, gnu::hot]] Result<void> finish(StreamState& stream, const KernelState& kernel, const PlainShape& shape,
                                                void** values, const Site& site, int32_t status) {
  return kernel.device->run(site, [&] {
    if (status == kNotEntered) status = issue<&LaunchEntry::status>(stream, kernel, shape, values, site);
    return status == 0 ? Result<void>() : kernel.not_launched(kernel.device->driver.cuLaunchKernel.check(status));
  });
}

[[gnu::noinline, gnu::hot]] Result<void> start_again(const Stream& stream, const Located<const Kernel&>& kernel,
                                                     const PlainShape& shape, const Argument* arguments, size_t count) {
  return launch_any(stream, kernel,
                    {.grid = {shape.grid[0], shape.grid[1], shape.grid[2]},
                     .block = {shape.block[0], shape.block[1], shape.block[2]},
                     .shared_bytes = shape.shared_bytes},
                    {arguments, count});
}

}  // namespace

int32_t queue(PlainLaunch& launch) {
  return check_and_issue(static_cast<StreamState&>(*launch.stream), static_cast<const KernelState&>(*launch.kernel),
                         launch.shape, launch.values, launch.site);
}

Result<bool> resume(PlainLaunch& launch, int32_t status) {
  if (status == kNotPlain) return false;
  TILLER_TRY(finish(static_cast<StreamState&>(*launch.stream), static_cast<const KernelState&>(*launch.kernel),
                    launch.shape, launch.values, launch.site, status));
  return true;
}

Result<void> launch(const Stream& stream, const Located<const Kernel&>& kernel, const PlainShape& shape,
                    const Argument* arguments, size_t count) {
  const auto* state = Access::peek<KernelState>(kernel.value);
  if (UNLIKELY(state == nullptr || count != state->plain_count)) {
    return start_again(stream, kernel, shape, arguments, count);
  }
  void* values[PlainKernel::kMaxArguments];
  const PlainParameter* parameters = state->plain_parameters;
  for (size_t i = 0; i < count; ++i) {
    if (UNLIKELY(!parameters[i].takes(arguments[i], values[i])))
      return start_again(stream, kernel, shape, arguments, count);
  }
  if (UNLIKELY(!stream)) return start_again(stream, kernel, shape, arguments, count);
  const int32_t status = check_and_issue(*Access::peek<StreamState>(stream), *state, shape, values, kernel.site);
  if (status == 0) [[likely]] {
    return {};
  }
  if (status == kNotPlain) return start_again(stream, kernel, shape, arguments, state->plain_count);
  return finish(*Access::peek<StreamState>(stream), *state, shape, values, kernel.site, status);
}

Result<void> launch(const Stream& stream, const Located<const Kernel&>& kernel, const LaunchShape& shape,
                    const Argument* arguments, size_t count) {
  const auto* state = Access::peek<KernelState>(kernel.value);
  Dim3 grid = shape.grid;
  Dim3 block = shape.block;
  PlainShape plain;
  if (state != nullptr && shape.unit == GridUnit::kThreads && shape.cluster == Dim3(1) && !shape.cooperative &&
      state->cover(grid, block) && plain.set(grid, block, shape.shared_bytes)) [[likely]] {
    return launch(stream, kernel, plain, arguments, count);
  }
  return launch_any(stream, kernel, shape, {arguments, count});
}

}  // namespace tiller::detail
