// An array in host memory, as NumPy has them: row-major, and with a vector's lanes as the last axis.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tiller/element_type.hpp"
#include "tiller/result.hpp"

namespace tiller::cli {

using Shape = std::vector<int64_t>;

inline constexpr size_t kMaxAxes = 64;  // NumPy's own limit.

struct HostArray {
  ElementType type;  // It has one lane, or is opaque.
  Shape shape;       // Empty for a single value.
  std::string bytes;
};

// "f32[3, 4]"
std::string type_and_shape(const HostArray& array);

// What its elements take, whether or not `bytes` holds them yet. Fails with kArgumentOutOfRange if that overflows.
Result<size_t> size_bytes(const HostArray& array);

// The values in nested brackets, aligned, and with "..." for the middle of a large array.
std::string values_text(const HostArray& array);

}  // namespace tiller::cli
