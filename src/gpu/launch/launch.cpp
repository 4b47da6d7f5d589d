#include "gpu/launch/launch.hpp"

#include "gpu/launch/binder.hpp"
#include "gpu/launch/shape.hpp"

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

Result<void> check_and_launch(StreamState& stream, const Kernel& handle, const LaunchShape& shape,
                              std::span<const Argument> arguments, const Site& site) {
  TILLER_TRY_ASSIGN(KernelState* const state, state_of<KernelState>(handle));
  KernelState& kernel = *state;
  const DeviceState& device = *stream.device;
  if (!device.same_as(*kernel.device)) return fail(device.foreign("the kernel", *kernel.device));
  if (arguments.size() != kernel.argument_count) return fail(wrong_count(kernel, arguments.size()));

  Binder binder(device);
  Checks checks;
  void* pointers[Binder::kMaxParameters];
  size_t next = 0;
  for (size_t i = 0; i < kernel.signature.parameters.size(); ++i) {
    const Parameter& parameter = kernel.signature.parameters[i];
    if (parameter.kind == ParameterKind::kChecks) {
      pointers[i] = &checks;
    } else if (const Argument& argument = arguments[next++]; !kernel.plain_parameters[i].takes(argument, pointers[i])) {
      const Result<const void*> bound = binder.bind(argument, parameter);
      if (!bound) return fail(wrong_argument(bound.error(), kernel, next - 1));
      pointers[i] = const_cast<void*>(*bound);
    }
  }
  Geometry geometry;
  TILLER_TRY(resolve(kernel, shape, geometry));
  if (geometry.empty()) return {};

  TILLER_TRY(stream.will_use(kernel));
  for (const Argument& given : arguments) {
    if (Allocation* allocation = Binder::allocation_of(given)) TILLER_TRY(stream.will_use(*allocation));
  }
  if (kernel.has_checks) {
    TILLER_TRY_ASSIGN(checks, stream.checks_for(kernel.label, site));
  }
  const Result<void> launched =
      geometry.cooperative || geometry.clustered()
          ? launch_with_attributes(stream, kernel, geometry, pointers)
          : device.driver.cuLaunchKernel(kernel.native, geometry.grid[0], geometry.grid[1], geometry.grid[2],
                                         geometry.block[0], geometry.block[1], geometry.block[2], geometry.shared_bytes,
                                         stream.native, pointers, nullptr);
  if (!launched) return kernel.not_launched(launched);
  if (stream.capture.load(std::memory_order_relaxed) == nullptr) stream.lane->remember(kernel.label, site);
  return {};
}

}  // namespace

Result<void> detail::launch_any(const Stream& stream, const Located<const Kernel&>& kernel, const LaunchShape& shape,
                                std::span<const Argument> arguments) {
  return on_device<StreamState>(stream, kernel.site, [&](StreamState& self) {
    return check_and_launch(self, kernel.value, shape, arguments, kernel.site);
  });
}

}  // namespace tiller
