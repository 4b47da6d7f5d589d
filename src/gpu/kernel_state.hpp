// What a LoadedModule and a Kernel hold.
#pragma once

#include <atomic>

#include "gpu/device_state.hpp"

namespace tiller::detail {

struct LoadedState : DeviceResource {
  static constexpr const char* kPublicName = "LoadedModule";

  LoadedState(DeviceState& owner, Module source) : DeviceResource(owner), module(std::move(source)) {}

  Result<void> dispose(Site site);

  const Module module;
  const ImageInfo* image = nullptr;
  CUmodule native = nullptr;
};

struct KernelState : Object {
  static constexpr const char* kPublicName = "Kernel";

  // The context must be current.
  [[nodiscard]] static Result<Ref<KernelState>> find(LoadedState& loaded, const Signature& signature);

  KernelState(LoadedState& owner, const Signature& described)
      : loaded(Ref<LoadedState>::share(&owner)), device(owner.device.get()), signature(described) {}

  // Opts into this much dynamic shared memory, which must be within the kernel's limit.
  [[nodiscard]] Result<void> allow_shared(uint64_t bytes) {
    return __builtin_expect(bytes <= allowed_shared_.load(std::memory_order_acquire), 1) ? Result<void>() : opt_in();
  }

  const Ref<LoadedState> loaded;
  DeviceState* const device;
  const Signature& signature;
  CUfunction native = nullptr;
  KernelAttributes attributes;
  Label label{};
  size_t argument_count = 0;  // The parameters that a caller passes.
  bool has_checks = false;

 private:
  Result<void> read_attributes();
  Result<void> opt_in();

  std::atomic<uint64_t> allowed_shared_ = 0;
};

}  // namespace tiller::detail
