#include "compiler/nvrtc/program.hpp"

#include <algorithm>

#include "compiler/nvrtc/isolation.hpp"
#include "module/lexing.hpp"

namespace tiller::detail {
namespace {

constexpr int kFirstSyntaxOnlyNvrtc = 13000;

// Before this release, the assembler for sm_90 overflows its stack on the line information of some inlined calls, a
// check's among them.
constexpr int kFirstNvrtcWithSm90Lines = 12020;

struct ProgramOwner {
  // Not through the entry point: a fault injected there would be a leak that nobody could be told of.
  ~ProgramOwner() {
    void* destroy = nvrtc.nvrtcDestroyProgram.address;
    if (handle != nullptr && destroy != nullptr) reinterpret_cast<decltype(&::nvrtcDestroyProgram)>(destroy)(&handle);
  }

  const Nvrtc& nvrtc;
  nvrtcProgram handle = nullptr;
};

using SizeFunction = decltype(Nvrtc::nvrtcGetPTXSize);
using OutputFunction = decltype(Nvrtc::nvrtcGetPTX);

Result<String> fetch(nvrtcProgram program, const SizeFunction& get_size, const OutputFunction& get) {
  size_t size = 0;
  TILLER_TRY(get_size(program, &size));
  String bytes;
  TILLER_TRY(bytes.resize(size));
  if (size > 0) TILLER_TRY(get(program, bytes.data()));
  return bytes;
}

// The sizes count a final NUL, and a log has another after ptxas's part.
Result<String> fetch_text(nvrtcProgram program, const SizeFunction& get_size, const OutputFunction& get) {
  TILLER_TRY_ASSIGN(String text, fetch(program, get_size, get));
  text.truncate(static_cast<size_t>(std::remove(text.data(), text.data() + text.size(), '\0') - text.data()));
  return text;
}

bool asks_for_line_info(const String& option) { return is_one_of(trim(option), {"-lineinfo", "--generate-line-info"}); }

Result<int32_t> compile_for(const Job& job, nvrtcProgram program, Target target, Stage stage) {
  ShortText<48> architecture;
  architecture.print("--gpu-architecture={}_{}", stage == Stage::kCubin ? "sm" : "compute", target.sm);
  if (target.suffix != 0) architecture.print("{}", target.suffix);

  Vector<const char*> options;
  TILLER_TRY(options.reserve(job.command_line.options.size() + 2));
  TILLER_TRY(options.push(architecture.c_str()));
  if (stage == Stage::kNames && job.nvrtc.version >= kFirstSyntaxOnlyNvrtc) {
    TILLER_TRY(options.push("--fdevice-syntax-only"));
  }
  if (stage == Stage::kCubin && target.sm >= 90 && job.nvrtc.version < kFirstNvrtcWithSm90Lines &&
      std::any_of(job.command_line.options.begin(), job.command_line.options.end(), asks_for_line_info)) {
    TILLER_TRY(options.push("--ptxas-options=--suppress-debug-info"));  // The PTX keeps its lines.
  }
  for (const String& option : job.command_line.options) TILLER_TRY(options.push(option.c_str()));
  return compile_isolated(job.nvrtc, program, options);
}

}  // namespace

Result<Program> Program::run(const Job& job, Target target, Stage stage, std::span<const String> expressions) {
  const Nvrtc& nvrtc = job.nvrtc;
  const Sources& sources = job.sources;

  ProgramOwner owner{nvrtc};
  TILLER_TRY(nvrtc.nvrtcCreateProgram(&owner.handle, sources.files[0].prepared.c_str(), sources.program_name.c_str(),
                                      static_cast<int>(sources.header_names.size()), sources.header_texts.data(),
                                      sources.header_names.data()));
  for (const String& expression : expressions) {
    TILLER_TRY(nvrtc.nvrtcAddNameExpression(owner.handle, expression.c_str()));
  }

  Program program;
  TILLER_TRY_ASSIGN(program.status, compile_for(job, owner.handle, target, stage));
  TILLER_TRY_ASSIGN(const String log, fetch_text(owner.handle, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog));
  TILLER_TRY_ASSIGN(program.log, sources.without_aliases(log));
  TILLER_TRY_ASSIGN(program.ptx, fetch_text(owner.handle, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX));
  if (program.status != 0) return program;

  for (const String& expression : expressions) {
    const char* symbol = nullptr;
    TILLER_TRY(nvrtc.nvrtcGetLoweredName(owner.handle, expression.c_str(), &symbol));
    TILLER_TRY_ASSIGN(String copy, String::from("{}", symbol));
    TILLER_TRY(program.lowered.push(std::move(copy)));
  }
  if (stage == Stage::kCubin) {
    TILLER_TRY_ASSIGN(program.cubin, fetch(owner.handle, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN));
  }
  return program;
}

}  // namespace tiller::detail
