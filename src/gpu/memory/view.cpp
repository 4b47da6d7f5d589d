#include "tiller/view.hpp"

#include <algorithm>

#include "gpu/memory/allocation.hpp"

namespace tiller {

using namespace detail;

namespace {

// Prints as "[3, 4]".
struct Listed {
  size_t format(char* buffer, size_t capacity) const {
    Writer out(buffer, capacity);
    out.write("[");
    for (size_t i = 0; i < values.size(); ++i) out.print("{}{}", i > 0 ? ", " : "", values[i]);
    out.write("]");
    return out.length();
  }

  std::span<const int64_t> values;
};

Result<void> check_rank(size_t rank) {
  TILLER_ENSURE(rank <= kMaxRank, Code::kArgumentOutOfRange, "a view has at most {} axes, not {}", kMaxRank, rank);
  return {};
}

Result<void> check_axis(const View& view, size_t axis) {
  TILLER_ENSURE(axis < view.rank(), Code::kArgumentOutOfRange, "a view of {} has no axis {}", view, axis);
  return {};
}

// The product of the extents that are positive. Fails if an extent is negative, or if that would overflow.
Result<int64_t> positive_product(std::span<const int64_t> extents, size_t except) {
  int64_t product = 1;
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    if (axis == except) continue;
    TILLER_ENSURE(extents[axis] >= 0, Code::kArgumentOutOfRange, "the extents {} have a negative one", Listed{extents});
    TILLER_ENSURE(!__builtin_mul_overflow(product, std::max<int64_t>(extents[axis], 1), &product),
                  Code::kArgumentOutOfRange, "the extents {} are more than an address can reach", Listed{extents});
  }
  return product;
}

bool has_zero(std::span<const int64_t> extents) {
  return std::find(extents.begin(), extents.end(), 0) != extents.end();
}

// Whether every element of a layout lies in [0, size).
bool fits(Dims extents, Dims strides, size_t offset, size_t size) {
  if (offset > size) return false;
  if (has_zero(extents)) return true;
  auto lowest = static_cast<int64_t>(offset);
  int64_t highest = lowest;
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    int64_t reach = 0;
    if (__builtin_mul_overflow(extents[axis] - 1, strides[axis], &reach)) return false;
    int64_t& end = reach < 0 ? lowest : highest;
    if (__builtin_add_overflow(end, reach, &end)) return false;
  }
  return lowest >= 0 && static_cast<size_t>(highest) < size;
}

}  // namespace

Result<View> AnyBuffer::view(Dims extents, Site site) const { return View(*this).reshape(extents, site); }

Result<View> AnyBuffer::view(Dims extents, Dims strides, size_t offset, Site site) const {
  return with_state<Allocation>(*this, site, [&](Allocation&) -> Result<View> {
    TILLER_TRY(check_rank(extents.size()));
    TILLER_ENSURE(strides.size() == extents.size(), Code::kInvalidArgument,
                  "the extents {} and the strides {} differ in number", Listed{extents}, Listed{strides});
    TILLER_TRY(positive_product(extents, SIZE_MAX));
    TILLER_ENSURE(fits(extents, strides, offset, size_), Code::kArgumentOutOfRange,
                  "extents {} with strides {} and offset {} reach outside a buffer of {}", Listed{extents},
                  Listed{strides}, offset, Count{size_, "element"});
    View result(*this);
    result.offset_ = offset;
    result.rank_ = extents.size();
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      result.extents_[axis] = extents[axis];
      // A stride that is never stepped along may be anything, and must not overflow later arithmetic.
      const bool stepped = extents[axis] > 1 && !has_zero(extents);
      const auto limit = static_cast<int64_t>(size_);
      result.strides_[axis] = stepped ? strides[axis] : std::clamp(strides[axis], -limit, limit);
    }
    return result;
  });
}

View::View(const AnyBuffer& buffer) : buffer_(buffer), extents_{static_cast<int64_t>(buffer.size())} {}

size_t View::size() const {
  size_t count = 1;
  for (const int64_t extent : extents()) count *= static_cast<size_t>(extent);
  return count;
}

bool View::contiguous() const {
  int64_t expected = 1;
  for (size_t axis = rank_; axis-- > 0;) {
    if (extents_[axis] != 1 && strides_[axis] != expected) return has_zero(extents());
    expected *= extents_[axis];
  }
  return true;
}

Result<View> View::slice(size_t axis, int64_t begin, int64_t end, int64_t step, Site site) const {
  return at(site, [&]() -> Result<View> {
    TILLER_TRY(check_axis(*this, axis));
    TILLER_ENSURE(begin >= 0 && begin <= end && end <= extents_[axis], Code::kArgumentOutOfRange,
                  "the slice [{}, {}) does not lie within axis {} of {}", begin, end, axis, *this);
    TILLER_ENSURE(step != 0, Code::kArgumentOutOfRange, "a slice's step cannot be 0");
    View part = *this;
    const int64_t steps = (end - begin - 1) / step;
    part.extents_[axis] = begin == end ? 0 : (steps < 0 ? -steps : steps) + 1;
    if (part.size() == 0) return part;
    part.offset_ += static_cast<size_t>((step > 0 ? begin : end - 1) * strides_[axis]);
    if (part.extents_[axis] > 1) part.strides_[axis] *= step;
    return part;
  });
}

Result<View> View::select(size_t axis, int64_t index, Site site) const {
  return at(site, [&]() -> Result<View> {
    TILLER_TRY(check_axis(*this, axis));
    TILLER_ENSURE(index >= 0 && index < extents_[axis], Code::kArgumentOutOfRange,
                  "index {} is out of range for axis {} of {}", index, axis, *this);
    TILLER_TRY_ASSIGN(View part, slice(axis, index, index + 1));
    std::copy(extents_ + axis + 1, extents_ + rank_, part.extents_ + axis);
    std::copy(strides_ + axis + 1, strides_ + rank_, part.strides_ + axis);
    --part.rank_;
    return part;
  });
}

Result<View> View::transpose(size_t first, size_t second, Site site) const {
  return at(site, [&]() -> Result<View> {
    TILLER_TRY(check_axis(*this, std::max(first, second)));
    View swapped = *this;
    std::swap(swapped.extents_[first], swapped.extents_[second]);
    std::swap(swapped.strides_[first], swapped.strides_[second]);
    return swapped;
  });
}

Result<View> View::reshape(Dims extents, Site site) const {
  return with_state<Allocation>(buffer_, site, [&](Allocation&) -> Result<View> {
    TILLER_TRY(check_rank(extents.size()));
    TILLER_ENSURE(contiguous(), Code::kInvalidArgument,
                  "a view of {} with strides {} cannot be reshaped, since it is not contiguous; copy it first", *this,
                  Listed{strides()});
    const auto open = static_cast<size_t>(std::find(extents.begin(), extents.end(), -1) - extents.begin());
    TILLER_TRY_ASSIGN(const int64_t given, positive_product(extents, open));

    View shaped = *this;
    shaped.rank_ = extents.size();
    int64_t stride = 1;
    for (size_t axis = extents.size(); axis-- > 0;) {
      shaped.extents_[axis] = axis == open ? static_cast<int64_t>(size()) / given : extents[axis];
      shaped.strides_[axis] = stride;
      stride *= std::max<int64_t>(shaped.extents_[axis], 1);
    }
    TILLER_ENSURE(shaped.size() == size(), Code::kInvalidArgument, "{} cannot take the extents {}",
                  Count{size(), "element"}, Listed{extents});
    return shaped;
  });
}

View View::read_only() const {
  View same = *this;
  same.buffer_ = buffer_.read_only();
  return same;
}

size_t View::format(char* buffer, size_t capacity) const {
  return format_to(buffer, capacity, "{}{}", element_type(), Listed{extents()});
}

}  // namespace tiller
