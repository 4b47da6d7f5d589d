// Advice on the usual reasons why a source that nvcc accepts fails under NVRTC. It goes by the log's wording, so
// nothing but advice may depend on it.
#pragma once

#include <span>
#include <string_view>

#include "compiler/source/sources.hpp"
#include "compiler/source/toolkit.hpp"
#include "tiller/diagnostic.hpp"

namespace tiller::detail {

// The file of a diagnostic that is about one of CompileOptions::kernels.
inline constexpr std::string_view kKernelNameFile = "<kernel name>";

struct Surroundings {
  const Nvrtc& nvrtc;
  const Toolkit& toolkit;
  const Sources& sources;
};

// `error` with a hint for the first of `diagnostics` that has one, and a note on headers from another CUDA release.
Error with_advice(Error error, std::span<const Diagnostic> diagnostics, const Surroundings& surroundings);

}  // namespace tiller::detail
