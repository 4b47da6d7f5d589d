// One run of NVRTC.
#pragma once

#include <cstdint>
#include <span>

#include "compiler/nvrtc/command_line.hpp"
#include "compiler/source/sources.hpp"
#include "runtime/nvrtc.hpp"

namespace tiller::detail {

// What all the runs of one compile share.
struct Job {
  const Nvrtc& nvrtc;
  const Sources& sources;
  const CommandLine& command_line;
};

// How far a run goes.
enum class Stage { kNames, kPtx, kCubin };

struct Program {
  // A source that does not compile is no failure here: see `status`.
  [[nodiscard]] static Result<Program> run(const Job& job, Target target, Stage stage,
                                           std::span<const String> expressions);

  int32_t status = 0;  // nvrtcCompileProgram's. Unless it is 0, there is only the log, and any PTX that ptxas refused.
  String log;
  String ptx;
  String cubin;
  Vector<String> lowered;  // The symbol for each name expression.
};

}  // namespace tiller::detail
