// Shares arrays, without copying, with PyTorch, CuPy, JAX and whatever else speaks DLPack. Include <dlpack/dlpack.h>
// yourself to look inside a tensor.
//
// DLPack does not order work: before the other side uses the data, wait for the stream that wrote it, or share that
// stream.
#pragma once

#include "tiller/device.hpp"
#include "tiller/view.hpp"

struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace tiller {

// Takes the tensor over: its deleter runs when the last view of it is gone. After a failure it is still the caller's.
// Fails with kInvalidInterop for ordinary host memory, another device's, or a type or layout that a View cannot have,
// and kArgumentNull for a null tensor. Pinned memory is taken even if the tensor calls it kDLCPU.
[[nodiscard]] Result<View> from_dlpack(const Device& device, DLManagedTensor* tensor, Site site = Site::here());

// The same for DLPack 1. A tensor with the read-only flag gives a read-only View.
[[nodiscard]] Result<View> from_dlpack_versioned(const Device& device, DLManagedTensorVersioned* tensor,
                                                 Site site = Site::here());

// Where an exported tensor says that it is. PyTorch takes neither kDLCUDAHost nor kDLCUDAManaged.
enum class DlpackDevice : int32_t {
  kExact = 0,  // kDLCUDA for device memory, kDLCUDAHost for pinned and mapped, and kDLCUDAManaged for managed.
  kCuda = 1,   // kDLCUDA, for any memory that kernels take.
  kCpu = 2,    // kDLCPU, for any memory that the host can reach.
};

// A tensor that is the caller's. It keeps the memory alive until its deleter is called, on any thread. Strides are
// given as they are, and PyTorch cannot take negative ones, so copy such a view first. Fails with kInvalidInterop for a
// view of structs, or memory that is not where `device` would say.
[[nodiscard]] Result<DLManagedTensorVersioned*> to_dlpack_versioned(const View& view,
                                                                    DlpackDevice device = DlpackDevice::kExact,
                                                                    Site site = Site::here());

// The same for an importer from before DLPack 1. A read-only view gives kInvalidInterop too.
[[nodiscard]] Result<DLManagedTensor*> to_dlpack(const View& view, Site site = Site::here());
[[nodiscard]] Result<DLManagedTensor*> to_dlpack_as(const View& view, DlpackDevice device, Site site = Site::here());

}  // namespace tiller
