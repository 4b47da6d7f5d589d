#include "tiller/dlpack.hpp"

#include <dlpack/dlpack.h>

#include <algorithm>

#include "gpu/memory/allocation.hpp"

namespace tiller {

using namespace detail;

namespace {

struct Export : Object {
  explicit Export(View exported) : view(std::move(exported)) {}

  const View view;
  DLManagedTensor tensor{};
};

Result<ElementType> element_type_of(DLDataType dtype) {
  const ElementType type{static_cast<TypeCode>(dtype.code), dtype.bits, dtype.lanes};
  TILLER_ENSURE(type.code != TypeCode::kOpaque && bytes_for(type, 0), Code::kInvalidInterop,
                "the tensor's type (code {}, {} bits, {} lanes) is not one that Tiller knows", dtype.code, dtype.bits,
                dtype.lanes);
  return type;
}

Result<void> check_device(const Device& device, DLDevice where) {
  const int type = where.device_type;
  TILLER_ENSURE(type != kDLCPU, Code::kInvalidInterop, "the tensor is in ordinary host memory, which must be uploaded");
  TILLER_ENSURE(type == kDLCUDA || type == kDLCUDAHost || type == kDLCUDAManaged, Code::kInvalidInterop,
                "the tensor is on DLPack device type {}, which is not CUDA", type);
  TILLER_ENSURE(type != kDLCUDA || where.device_id == device.ordinal(), Code::kInvalidInterop,
                "the tensor is on device {}, not on device {}", where.device_id, device.ordinal());
  return {};
}

// A tensor's strides, and the elements that it reaches, counted from its first.
struct Layout {
  bool measure(const DLTensor& tensor) {
    int64_t dense = 1;
    for (int axis = tensor.ndim; axis-- > 0;) {
      const int64_t extent = tensor.shape[axis];
      strides[axis] = tensor.strides != nullptr ? tensor.strides[axis] : dense;
      if (extent < 0 || __builtin_mul_overflow(dense, std::max<int64_t>(extent, 1), &dense)) return false;
      empty |= extent == 0;
      int64_t reach = 0;
      if (__builtin_mul_overflow(std::max<int64_t>(extent - 1, 0), strides[axis], &reach)) return false;
      int64_t& end = reach < 0 ? lowest : highest;
      if (__builtin_add_overflow(end, reach, &end)) return false;
    }
    constexpr int64_t kBeyondAnyMemory = int64_t{1} << 46;
    return lowest > -kBeyondAnyMemory && highest < kBeyondAnyMemory;
  }

  int64_t strides[kMaxRank] = {};
  int64_t lowest = 0;
  int64_t highest = 0;
  bool empty = false;
};

Result<View> import_tensor(const Device& device, DLManagedTensor& managed, Site site) {
  const DLTensor& tensor = managed.dl_tensor;
  TILLER_TRY(check_device(device, tensor.device));
  TILLER_TRY_ASSIGN(const ElementType type, element_type_of(tensor.dtype));
  const auto rank = static_cast<size_t>(tensor.ndim);
  TILLER_ENSURE(rank <= kMaxRank, Code::kInvalidInterop, "the tensor has {} axes, and the limit is {}", tensor.ndim,
                kMaxRank);
  Layout layout;
  TILLER_ENSURE((rank == 0 || tensor.shape != nullptr) && layout.measure(tensor), Code::kInvalidInterop,
                "the tensor's shape is missing or negative, or its strides overflow");

  const size_t before = layout.empty ? 0 : static_cast<size_t>(-layout.lowest);
  const size_t count = layout.empty ? 0 : before + static_cast<size_t>(layout.highest) + 1;
  const CUdeviceptr start = device_address(tensor.data) + tensor.byte_offset - before * type.size();
  TILLER_TRY_ASSIGN(const AnyBuffer buffer, device.wrap(type, reinterpret_cast<void*>(start), count, {}, site));
  TILLER_TRY_ASSIGN(View view, buffer.view({tensor.shape, rank}, {layout.strides, rank}, before));
  // Last, so that after any failure the tensor is still the caller's.
  const auto delete_tensor = [](void* self) {
    auto* owned = static_cast<DLManagedTensor*>(self);
    if (owned->deleter != nullptr) owned->deleter(owned);
  };
  Access::peek<Allocation>(buffer)->set_release({delete_tensor, &managed});
  return view;
}

DLDevice device_of(const Allocation& allocation) {
  switch (allocation.memory) {
    case Memory::kDevice: return {kDLCUDA, allocation.device->ordinal};
    case Memory::kManaged: return {kDLCUDAManaged, 0};
    default: return {kDLCUDAHost, 0};
  }
}

}  // namespace

Result<View> from_dlpack(const Device& device, DLManagedTensor* tensor, Site site) {
  return with_state<DeviceState>(device, site, [&](DeviceState&) -> Result<View> {
    TILLER_ENSURE(tensor != nullptr, Code::kArgumentNull, "the tensor is null");
    return import_tensor(device, *tensor, site);
  });
}

Result<DLManagedTensor*> to_dlpack(const View& view, Site site) {
  return with_state<Allocation>(view.buffer(), site, [&](Allocation& allocation) -> Result<DLManagedTensor*> {
    const ElementType type = view.element_type();
    TILLER_ENSURE(view.buffer().writable(), Code::kInvalidInterop,
                  "a read-only view cannot be exported, since a DLManagedTensor cannot say that it is");
    TILLER_ENSURE(type.code != TypeCode::kOpaque, Code::kInvalidInterop,
                  "DLPack cannot describe a {}; reinterpret the buffer as bytes", type);
    TILLER_TRY_ASSIGN(auto exported, make<Export>(view));
    // The offset is folded into the pointer, since several importers ignore byte_offset.
    exported->tensor.dl_tensor = {view.native(),
                                  device_of(allocation),
                                  static_cast<int>(view.rank()),
                                  {static_cast<uint8_t>(type.code), type.bits, type.lanes},
                                  const_cast<int64_t*>(exported->view.extents().data()),
                                  const_cast<int64_t*>(exported->view.strides().data()),
                                  0};
    exported->tensor.manager_ctx = exported.get();
    exported->tensor.deleter = [](DLManagedTensor* self) { release(static_cast<Export*>(self->manager_ctx)); };
    return &exported.leak()->tensor;
  });
}

}  // namespace tiller
