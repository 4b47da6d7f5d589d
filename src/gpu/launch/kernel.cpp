#include "gpu/launch/binder.hpp"
#include "gpu/launch/kernel_state.hpp"
#include "gpu/launch/shape.hpp"

namespace tiller {

using namespace detail;

Result<Ref<KernelState>> KernelState::find(LoadedState& loaded, const Signature& signature) {
  TILLER_TRY(Binder::can_hold(signature));
  TILLER_TRY_ASSIGN(auto kernel, make<KernelState>(loaded, signature));
  TILLER_TRY_ASSIGN(kernel->label, loaded.device->labels.intern(signature.name));
  for (const Parameter& parameter : signature.parameters) {
    kernel->has_checks |= parameter.kind == ParameterKind::kChecks;
    kernel->argument_count += parameter.kind != ParameterKind::kChecks ? 1 : 0;
  }
  // This also makes a driver that loads lazily load the code now, and not in the middle of a launch or a capture.
  TILLER_TRY(loaded.device->relaxed([&] { return kernel->read_attributes(); })
                 .map_error(during("loading the kernel {}", signature.name)));
  TILLER_TRY(kernel->describe_plain_launch());
  return kernel;
}

Result<void> KernelState::read_attributes() {
  const Driver& driver = device->driver;
  Result<void> result = driver.cuModuleGetFunction(&native, loaded->native, signature.symbol.data());
  const auto get = [&](CUfunction_attribute attribute) {
    int value = 0;
    if (result) result = driver.cuFuncGetAttribute(&value, attribute, native);
    return value;
  };
  attributes.max_threads_per_block = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  attributes.registers_per_thread = get(CU_FUNC_ATTRIBUTE_NUM_REGS);
  attributes.local_bytes_per_thread = static_cast<size_t>(get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
  attributes.static_shared_bytes = static_cast<size_t>(get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
  const size_t on_device = device->properties.max_shared_bytes_per_block;
  attributes.max_dynamic_shared_bytes = on_device - std::min(on_device, attributes.static_shared_bytes);
  allowed_shared_bytes = static_cast<uint32_t>(std::min(
      static_cast<size_t>(get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)), attributes.max_dynamic_shared_bytes));
  return result;
}

Result<void> KernelState::describe_plain_launch() {
  bool can_be_plain = signature.parameters.size() <= kMaxArguments &&
                      device->driver.cuLaunchKernel.address != nullptr &&
                      within(PlainShape::kMaxGrid, device->properties.max_grid) &&
                      within(PlainShape::kMaxBlock, device->properties.max_block);
  size_t buffers = 0;
  for (const Parameter& parameter : signature.parameters) {
    buffers += parameter.kind == ParameterKind::kPointer ? 1 : 0;
    TILLER_TRY(plain_storage_.push(Binder::plain(*device, parameter)));
    can_be_plain &= plain_storage_.back().head != PlainParameter::kNever;
  }
  plain_parameters = plain_storage_.data();
  if (can_be_plain && buffers <= kMaxBuffers) plain_count = plain_storage_.size();
  usual_block = choose_block(1, attributes.max_threads_per_block).x;
  return {};
}

Result<void> KernelState::not_launched(const Result<void>& refusal) const {
  return fail(refusal.error().with(during("launching {}", signature.name)));
}

// Always to the most, so that threads which ask for different sizes cannot undo each other.
Result<void> KernelState::opt_in() {
  TILLER_TRY(device->driver.cuFuncSetAttribute(native, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                               static_cast<int>(attributes.max_dynamic_shared_bytes)));
  allowed_shared_bytes = static_cast<uint32_t>(attributes.max_dynamic_shared_bytes);
  return {};
}

const Signature& Kernel::signature() const {
  static constexpr Signature kNone{"", "", {}};
  return *this ? Access::peek<KernelState>(*this)->signature : kNone;
}

KernelAttributes Kernel::attributes() const {
  return *this ? Access::peek<KernelState>(*this)->attributes : KernelAttributes();
}

NativeFunction Kernel::native() const { return *this ? Access::peek<KernelState>(*this)->native : nullptr; }

Result<int> Kernel::occupancy(uint64_t threads_per_block, uint64_t shared_bytes, Site site) const {
  return on_device<KernelState>(*this, site, [&](KernelState& self) -> Result<int> {
    Geometry geometry;
    TILLER_TRY(resolve(self, {.block = threads_per_block, .shared_bytes = shared_bytes}, geometry));
    return blocks_per_multiprocessor(self, geometry);
  });
}

}  // namespace tiller
