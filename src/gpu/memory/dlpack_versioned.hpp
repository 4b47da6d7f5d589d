// The parts of DLPack 1 that the dlpack.h of Debian 12, which is 0.6, lacks. A test holds them against a newer one.
#pragma once

#include <dlpack/dlpack.h>

#include <cstdint>

struct DLManagedTensorVersioned;

namespace tiller::detail {

// The layout of a DLManagedTensorVersioned. Only the first four fields stay as they are in a later major version.
struct VersionedTensor {
  static constexpr uint32_t kMajor = 1;
  static constexpr uint32_t kMinor = 1;  // The first with 8-bit floats.
  static constexpr uint64_t kReadOnly = 1;

  uint32_t major;
  uint32_t minor;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned* self);
  uint64_t flags;
  DLTensor dl_tensor;
};

}  // namespace tiller::detail
