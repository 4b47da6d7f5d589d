// Checks CompileOptions, and turns them into NVRTC's options.
#pragma once

#include "compiler/source/sources.hpp"
#include "compiler/source/toolkit.hpp"
#include "core/string.hpp"
#include "core/vector.hpp"
#include "tiller/compile.hpp"

namespace tiller::detail {

// Fails with kInvalidArgument or kArgumentOutOfRange.
[[nodiscard]] Result<void> validate(const CompileOptions& options);

// Whether a pass-through option has NVRTC read or write files that the scan knows nothing of.
bool names_files(const CompileOptions& options);

struct CommandLine {
  [[nodiscard]] static Result<CommandLine> make(const CompileOptions& options, int nvrtc_version,
                                                const Toolkit& toolkit, const Sources& sources);

  Vector<String> options;  // All but the target.
  // The current folder, where the result depends on it: line information has it before each relative name.
  String folder;
};

}  // namespace tiller::detail
