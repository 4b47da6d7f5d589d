// Copies and fills.

#include <algorithm>
#include <cstring>

#include "gpu/binder.hpp"

namespace tiller {

using namespace detail;

namespace {

// One side of a copy.
struct Side {
  // Row-major, with the extents of `shape`.
  static Side dense(const void* address, const View& shape, CUmemorytype type) {
    Side side{device_address(address), type, {}};
    auto stride = static_cast<int64_t>(shape.element_type().size());
    for (size_t axis = shape.rank(); axis-- > 0; stride *= std::max<int64_t>(shape.extents()[axis], 1))
      side.strides[axis] = stride;
    return side;
  }

  static Side of(const View& view) {
    Side side{device_address(view.native()), CU_MEMORYTYPE_UNIFIED, {}};
    const auto size = static_cast<int64_t>(view.element_type().size());
    for (size_t axis = 0; axis < view.rank(); ++axis) side.strides[axis] = view.strides()[axis] * size;
    return side;
  }

  CUdeviceptr address;
  CUmemorytype type;
  int64_t strides[kMaxRank];  // In bytes.
};

// Any strided copy, as few driver calls: the axes that are contiguous on both sides make a row, one more axis makes a
// pitched copy of rows, and the rest are looped over.
class CopyPlan {
 public:
  CopyPlan(const Side& from, const Side& to, const View& shape)
      : from_(from), to_(to), width_(static_cast<int64_t>(shape.element_type().size())) {
    for (size_t axis = 0; axis < shape.rank(); ++axis) {
      if (shape.extents()[axis] > 1)
        loops_[loop_count_++] = {shape.extents()[axis], from.strides[axis], to.strides[axis]};
    }
    Axis axis;
    while (take_axis([&](const Axis& a) { return a.from == width_ && a.to == width_; }, axis)) width_ *= axis.extent;
    constexpr int64_t kMaxPitch = INT32_MAX;
    take_axis([&](const Axis& a) { return std::min(a.from, a.to) >= width_ && std::max(a.from, a.to) <= kMaxPitch; },
              rows_);
  }

  Result<void> queue(const StreamState& stream) const { return queue(stream, 0, from_.address, to_.address); }

 private:
  struct Axis {
    int64_t extent = 1;
    int64_t from = 0;
    int64_t to = 0;
  };

  // Removes the longest axis that suits.
  template <class Suits>
  bool take_axis(const Suits& suits, Axis& taken) {
    Axis* best = nullptr;
    for (Axis& axis : std::span(loops_, loop_count_)) {
      if (suits(axis) && (best == nullptr || axis.extent > best->extent)) best = &axis;
    }
    if (best == nullptr) return false;
    taken = std::exchange(*best, loops_[--loop_count_]);
    return true;
  }

  Result<void> queue(const StreamState& stream, size_t depth, CUdeviceptr from, CUdeviceptr to) const {
    if (depth == loop_count_) return queue_rows(stream, from, to);
    const Axis& axis = loops_[depth];
    for (int64_t i = 0; i < axis.extent; ++i)
      TILLER_TRY(queue(stream, depth + 1, from + i * axis.from, to + i * axis.to));
    return {};
  }

  Result<void> queue_rows(const StreamState& stream, CUdeviceptr from, CUdeviceptr to) const {
    const Driver& driver = stream.device->driver;
    if (rows_.extent == 1) return driver.cuMemcpyAsync(to, from, static_cast<size_t>(width_), stream.native);
    CUDA_MEMCPY2D copy{};
    copy.srcMemoryType = from_.type;
    copy.srcHost = reinterpret_cast<const void*>(from);
    copy.srcDevice = from;
    copy.srcPitch = static_cast<size_t>(rows_.from);
    copy.dstMemoryType = to_.type;
    copy.dstHost = reinterpret_cast<void*>(to);
    copy.dstDevice = to;
    copy.dstPitch = static_cast<size_t>(rows_.to);
    copy.WidthInBytes = static_cast<size_t>(width_);
    copy.Height = static_cast<size_t>(rows_.extent);
    return driver.cuMemcpy2DAsync(&copy, stream.native);
  }

  const Side& from_;
  const Side& to_;
  int64_t width_;
  Axis rows_;
  Axis loops_[kMaxRank];
  size_t loop_count_ = 0;
};

// Copies may cross devices, but not drivers.
Result<Allocation*> reach(const StreamState& stream, const AnyBuffer& buffer) {
  TILLER_TRY_ASSIGN(Allocation * allocation, state_of<Allocation>(buffer));
  const DeviceState& owner = *allocation->device;
  if (&owner == stream.device.get()) return allocation;
  if (!owner.same_driver(*stream.device)) return fail(stream.device->foreign("the buffer", owner));
  TILLER_TRY(owner.alive());
  return allocation;
}

Result<void> check_destination(const View& to) {
  TILLER_ENSURE(to.buffer().writable(), Code::kInvalidArgument, "the destination, {}, is read-only", to);
  for (size_t axis = 0; axis < to.rank(); ++axis) {
    TILLER_ENSURE(to.strides()[axis] != 0 || to.extents()[axis] <= 1 || to.size() == 0, Code::kInvalidArgument,
                  "the destination, {}, has a stride of 0, so its elements overlap", to);
  }
  return {};
}

enum class Direction { kUpload, kDownload };

Result<void> transfer(StreamState& stream, Direction direction, const View& view, ElementType type, const void* values,
                      size_t count, Deadline deadline) {
  const bool upload = direction == Direction::kUpload;
  TILLER_TRY(stream.not_capturing(upload ? "upload" : "download"));
  TILLER_TRY_ASSIGN(Allocation * allocation, reach(stream, view.buffer()));
  TILLER_ENSURE(type == view.element_type() && count == view.size(), Code::kInvalidArgument,
                "the host has {} of {}, but the device has {}", Count{count, "element"}, type, view);
  TILLER_ENSURE(values != nullptr || count == 0, Code::kArgumentNull, "the host memory is null");
  if (upload) TILLER_TRY(check_destination(view));

  // A copy of ordinary host memory would wait for earlier work inside the driver, with no deadline.
  if (stream.lane->busy || stream.has_checks || !stream.owned || !deadline.is_never())
    TILLER_TRY(stream.wait(deadline));
  if (count == 0) return {};
  TILLER_TRY(stream.will_use(*allocation));
  const Side host = Side::dense(values, view, CU_MEMORYTYPE_HOST);
  const Side device = Side::of(view);
  const Result<void> queued = CopyPlan(upload ? host : device, upload ? device : host, view).queue(stream);
  // Even after a failure, no part of the copy may outlive the caller's memory.
  return first_failure(queued, stream.wait({}));
}

bool is_flat(const View& view) { return view.rank() == 1 && view.contiguous(); }

Result<void> copy(StreamState& stream, const View& from, const View& to) {
  TILLER_TRY_ASSIGN(Allocation * source, reach(stream, from.buffer()));
  TILLER_TRY_ASSIGN(Allocation * destination, reach(stream, to.buffer()));
  const bool same_shape =
      std::equal(from.extents().begin(), from.extents().end(), to.extents().begin(), to.extents().end());
  TILLER_ENSURE(from.element_type() == to.element_type() && from.size() == to.size() &&
                    (same_shape || is_flat(from) || is_flat(to)),
                Code::kInvalidArgument, "cannot copy {} to {}", from, to);
  TILLER_TRY(check_destination(to));
  if (from.size() == 0) return {};
  const CUdeviceptr low = std::min(device_address(from.native()), device_address(to.native()));
  const CUdeviceptr high = std::max(device_address(from.native()), device_address(to.native()));
  TILLER_ENSURE(!from.contiguous() || !to.contiguous() || high - low >= from.size() * from.element_type().size(),
                Code::kInvalidArgument, "the source and the destination of a copy overlap");

  TILLER_TRY(stream.will_use(*source));
  TILLER_TRY(stream.will_use(*destination));
  const View& shape = is_flat(from) ? to : from;
  const auto side = [&](const View& view) {
    return is_flat(view) ? Side::dense(view.native(), shape, CU_MEMORYTYPE_UNIFIED) : Side::of(view);
  };
  return CopyPlan(side(from), side(to), shape).queue(stream);
}

template <class Word>
Word word_at(const std::byte* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// The driver fills with at most four bytes, so a wider element is filled as columns of a matrix with a row for each.
Result<void> queue_fill(const StreamState& stream, const AnyBuffer& buffer, const std::byte* value) {
  const Driver& driver = stream.device->driver;
  const CUdeviceptr start = device_address(buffer.native());
  const size_t size = buffer.element_type().size();
  const auto repeats_every = [&](size_t period) {
    return size % period == 0 && start % period == 0 && std::memcmp(value, value + period, size - period) == 0;
  };
  const size_t bytes = buffer.size_bytes();
  if (repeats_every(1)) return driver.cuMemsetD8Async(start, word_at<uint8_t>(value), bytes, stream.native);
  if (repeats_every(2)) return driver.cuMemsetD16Async(start, word_at<uint16_t>(value), bytes / 2, stream.native);
  if (repeats_every(4)) return driver.cuMemsetD32Async(start, word_at<uint32_t>(value), bytes / 4, stream.native);
  const size_t step = size % 4 == 0 && start % 4 == 0 ? 4 : 1;
  for (size_t i = 0; i < size; i += step) {
    TILLER_TRY(
        step == 4
            ? driver.cuMemsetD2D32Async(start + i, size, word_at<uint32_t>(value + i), 1, buffer.size(), stream.native)
            : driver.cuMemsetD2D8Async(start + i, size, word_at<uint8_t>(value + i), 1, buffer.size(), stream.native));
  }
  return {};
}

Result<void> fill(StreamState& stream, const AnyBuffer& buffer, const Argument& value) {
  TILLER_TRY_ASSIGN(Allocation * allocation, state_of<Allocation>(buffer));
  if (!stream.device->same_as(*allocation->device))
    return fail(stream.device->foreign("the buffer", *allocation->device));
  TILLER_TRY(check_destination(buffer));
  const ElementType type = buffer.element_type();
  const Parameter element{.kind = type.code == TypeCode::kOpaque ? ParameterKind::kStruct : ParameterKind::kScalar,
                          .element = type,
                          .size = static_cast<uint32_t>(type.size())};
  Binder binder(*stream.device, "the buffer holds");
  if (Result<void> bound = binder.add(value, element); !bound)
    return fail(Binder::with_subject(bound.error(), message("the fill value")));
  if (buffer.empty()) return {};
  TILLER_TRY(stream.will_use(*allocation));
  return queue_fill(stream, buffer, static_cast<const std::byte*>(binder.pointers()[0]));
}

}  // namespace

Result<void> Stream::upload(ElementType type, const void* values, size_t count, const View& to, Deadline deadline,
                            Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) {
    return transfer(self, Direction::kUpload, to, type, values, count, deadline);
  });
}

Result<AnyBuffer> Stream::upload(ElementType type, const void* values, size_t count, Deadline deadline,
                                 Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) -> Result<AnyBuffer> {
    // Waiting comes first: after a time-out, freeing the new buffer would wait for the late work.
    TILLER_TRY(self.not_capturing("upload"));
    TILLER_TRY(self.wait(deadline));
    DeviceState& device = *self.device;
    TILLER_TRY_ASSIGN(AnyBuffer buffer,
                      device.relaxed([&] { return allocate_buffer(device, type, count, Memory::kDevice); }));
    TILLER_TRY(transfer(self, Direction::kUpload, buffer, type, values, count, {}));
    return buffer;
  });
}

Result<void> Stream::download(const View& from, ElementType type, void* values, size_t count, Deadline deadline,
                              Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) {
    return transfer(self, Direction::kDownload, from, type, values, count, deadline);
  });
}

Result<void> Stream::copy(const View& from, const View& to, Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) { return tiller::copy(self, from, to); });
}

Result<void> Stream::fill(const AnyBuffer& buffer, const Argument& value, Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) { return tiller::fill(self, buffer, value); });
}

}  // namespace tiller
