// What a LoadedModule and a Kernel hold.
#pragma once

#include <atomic>

#include "core/plain_launch.hpp"
#include "gpu/device/device_state.hpp"

namespace tiller::detail {

struct LoadedState : DeviceResource {
  static constexpr const char* kPublicName = "LoadedModule";

  LoadedState(DeviceState& owner, Module source) : DeviceResource(owner), module(std::move(source)) {}

  Result<void> dispose(Site site);

  const Module module;
  const ImageInfo* image = nullptr;
  CUmodule native = nullptr;
};

struct KernelState : PlainKernel {
  static constexpr const char* kPublicName = "Kernel";

  // The context must be current.
  [[nodiscard]] static Result<Ref<KernelState>> find(LoadedState& loaded, const Signature& signature);

  KernelState(LoadedState& owner, const Signature& described)
      : loaded(Ref<LoadedState>::share(&owner)), device(owner.device.get()), signature(described) {}

  // Opts into this much dynamic shared memory, which must be within the kernel's limit.
  [[nodiscard]] Result<void> allow_shared(uint64_t bytes) {
    return bytes <= allowed_shared_bytes.load(std::memory_order_acquire) ? Result<void>() : opt_in();
  }

  // Adds the kernel's name to the driver's refusal.
  [[gnu::cold]] Result<void> not_launched(const Result<void>& refusal) const;

  const Ref<LoadedState> loaded;
  DeviceState* const device;
  const Signature& signature;
  CUfunction native = nullptr;
  KernelAttributes attributes;
  Label label{};
  size_t argument_count = 0;  // The parameters that a caller passes.
  bool has_checks = false;
  std::atomic<uint32_t> allowed_shared_bytes = 0;  // What has been opted into.

 private:
  Result<void> read_attributes();
  Result<void> describe_plain_launch();
  Result<void> opt_in();

  Vector<PlainParameter> plain_storage_;
};

}  // namespace tiller::detail
