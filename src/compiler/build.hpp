// Runs NVRTC for each target, and puts the results together as a Module.
#pragma once

#include <span>

#include "compiler/program.hpp"
#include "compiler/targets.hpp"
#include "tiller/compile.hpp"

namespace tiller::detail {

// Adds what the compiler says to `log`, whether it succeeds or fails. The Module records `key`.
[[nodiscard]] Result<Module> build(const Job& job, const CompileOptions& options, std::span<const Plan> plans, Hash key,
                                   String& log);

}  // namespace tiller::detail
