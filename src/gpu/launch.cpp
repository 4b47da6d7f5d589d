// Launching one kernel.

#include "gpu/binder.hpp"
#include "gpu/shape.hpp"

namespace tiller {

using namespace detail;

namespace {

[[gnu::cold]] Error wrong_count(const KernelState& kernel, size_t given) {
  const Error error = make_error(given < kernel.argument_count ? Code::kArgumentNotFound : Code::kInvalidArgument,
                                 "{} takes {}, but was given {}", kernel.signature.name,
                                 Count{kernel.argument_count, "argument"}, given)
                          .with(note("its signature is {}", kernel.signature));
  return kernel.has_checks ? error.with(note("the launcher supplies the Checks")) : error;
}

[[gnu::cold]] Error wrong_argument(const Error& error, const KernelState& kernel, size_t index) {
  return Binder::with_subject(error, message("argument {} of {}", index, kernel.signature.name));
}

[[gnu::noinline]] Result<void> launch_with_attributes(const StreamState& stream, const KernelState& kernel,
                                                      const Geometry& geometry, void** pointers) {
  CUlaunchAttribute attributes[2] = {};
  unsigned count = 0;
  if (geometry.cooperative) {
    attributes[count].id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    attributes[count++].value.cooperative = 1;
  }
  if (geometry.clustered()) {
    attributes[count].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    attributes[count++].value.clusterDim = {geometry.cluster[0], geometry.cluster[1], geometry.cluster[2]};
  }
  const CUlaunchConfig config = {
      geometry.grid[0],  geometry.grid[1],      geometry.grid[2], geometry.block[0], geometry.block[1],
      geometry.block[2], geometry.shared_bytes, stream.native,    attributes,        count};
  return stream.device->driver.cuLaunchKernelEx(&config, kernel.native, pointers, nullptr);
}

Result<void> issue(const StreamState& stream, const KernelState& kernel, const Geometry& geometry, void** pointers) {
  if (geometry.cooperative || geometry.clustered()) return launch_with_attributes(stream, kernel, geometry, pointers);
  return stream.device->driver.cuLaunchKernel(kernel.native, geometry.grid[0], geometry.grid[1], geometry.grid[2],
                                              geometry.block[0], geometry.block[1], geometry.block[2],
                                              geometry.shared_bytes, stream.native, pointers, nullptr);
}

Result<void> launch(StreamState& stream, KernelState& kernel, const LaunchShape& shape,
                    std::span<const Argument> arguments, Site site) {
  const DeviceState& device = *stream.device;
  if (!device.same_as(*kernel.device)) return fail(device.foreign("the kernel", *kernel.device));
  if (arguments.size() != kernel.argument_count) return fail(wrong_count(kernel, arguments.size()));

  Binder binder(device);
  Checks checks{};
  size_t next = 0;
  for (const Parameter& parameter : kernel.signature.parameters) {
    const Result<void> bound =
        parameter.kind == ParameterKind::kChecks ? binder.point_at(&checks) : binder.add(arguments[next++], parameter);
    if (__builtin_expect(!bound, 0)) return fail(wrong_argument(bound.error(), kernel, next - 1));
  }
  Geometry geometry;
  TILLER_TRY(resolve(kernel, shape, geometry));
  if (geometry.empty()) return {};

  TILLER_TRY(stream.will_use(kernel));
  for (const Argument& argument : arguments) {
    if (Allocation* allocation = Binder::allocation_of(argument)) TILLER_TRY(stream.will_use(*allocation));
  }
  if (kernel.has_checks) {
    TILLER_TRY_ASSIGN(checks, stream.checks_for(kernel.label, site));
  }
  TILLER_TRY(
      issue(stream, kernel, geometry, binder.pointers()).map_error(during("launching {}", kernel.signature.name)));
  if (stream.capture.load(std::memory_order_relaxed) == nullptr) stream.lane->remember(kernel.label, site);
  return {};
}

}  // namespace

Result<void> Stream::launch_list(const Kernel& kernel, const LaunchShape& shape, std::span<const Argument> arguments,
                                 Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) -> Result<void> {
    TILLER_TRY_ASSIGN(KernelState * state, state_of<KernelState>(kernel));
    return tiller::launch(self, *state, shape, arguments, site);
  });
}

}  // namespace tiller
