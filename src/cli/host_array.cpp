#include "host_array.hpp"

#include <algorithm>

#include "errors.hpp"
#include "number.hpp"
#include "text.hpp"

namespace tiller::cli {
namespace {

constexpr size_t kMostShownWhole = 256;  // Elements.
constexpr int64_t kEdge = 3;             // Indices shown at each end of an abridged axis.
constexpr size_t kLineWidth = 100;

class Printer {
 public:
  explicit Printer(const HostArray& array)
      : array_(array), abridged_(array.bytes.size() / array.type.size() > kMostShownWhole) {}

  std::string print() {
    // The first pass only finds the widest value.
    write(0, array_.bytes);
    text_.clear();
    write(0, array_.bytes);
    return text_;
  }

 private:
  // `bytes` is the part of the array that the indices before `axis` select.
  void write(size_t axis, std::string_view bytes) {
    if (axis == array_.shape.size()) {
      const std::string value = number_text(array_.type, bytes.data());
      width_ = std::max(width_, value.size());
      text_ += padding(value.size(), width_) + value;
      return;
    }
    const int64_t extent = array_.shape[axis];
    const size_t step = bytes.size() / extent;
    text_ += '[';
    for (int64_t i = 0; i < extent; ++i) {
      if (i > 0) separate(axis);
      if (abridged_ && i == kEdge && extent > 2 * kEdge) {
        text_ += "...";
        separate(axis);
        i = extent - kEdge;
      }
      write(axis + 1, bytes.substr(i * step, step));
    }
    text_ += ']';
  }

  // Values share a line while they fit. Rows take a line each, and matrices have an empty one between them.
  void separate(size_t axis) {
    const size_t inner_axes = array_.shape.size() - axis - 1;
    const size_t column = text_.size() - (text_.rfind('\n') + 1);
    if (inner_axes == 0 && column + width_ + 3 <= kLineWidth) {
      text_ += ", ";
    } else {
      text_ += cat(inner_axes >= 2 ? ",\n\n" : ",\n", padding(0, axis + 1));
    }
  }

  const HostArray& array_;
  bool abridged_;
  size_t width_ = 0;
  std::string text_;
};

}  // namespace

std::string type_and_shape(const HostArray& array) { return cat(array.type, "[", join(array.shape), "]"); }

Result<size_t> size_bytes(const HostArray& array) {
  auto size = static_cast<int64_t>(array.type.size());
  for (const int64_t extent : array.shape) {
    if (__builtin_mul_overflow(size, extent, &size)) {
      return fail(problem(Code::kArgumentOutOfRange, "{} is too large for any memory", type_and_shape(array)));
    }
  }
  return size;
}

std::string values_text(const HostArray& array) { return array.bytes.empty() ? "[]" : Printer(array).print(); }

}  // namespace tiller::cli
