// Runs NVRTC for each target, and puts the results together as a Module.
#pragma once

#include <span>

#include "compiler/nvrtc/program.hpp"
#include "compiler/nvrtc/targets.hpp"
#include "tiller/compile.hpp"

namespace tiller::detail {

// What the compiler said, whether it succeeded or not.
struct Transcript {
  String log;
  String refused_ptx;  // Where ptxas failed, its messages count this text's lines.
};

// The Module records `key`.
[[nodiscard]] Result<Module> build(const Job& job, const CompileOptions& options, std::span<const Plan> plans, Hash key,
                                   Transcript& transcript);

}  // namespace tiller::detail
