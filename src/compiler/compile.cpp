#include "tiller/compile.hpp"

#include <algorithm>

#include "compiler/build.hpp"
#include "compiler/cache.hpp"
#include "compiler/diagnostics/reporter.hpp"
#include "module/lexing.hpp"
#include "runtime/runtime_state.hpp"

namespace tiller {
namespace detail {
namespace {

bool is_repeatable(const CompileOptions& options, const Sources& sources) {
  const auto reads_clock = [](std::string_view text) { return contains(text, "__DATE__") || contains(text, "__TIME"); };
  return !sources.direct && !sources.reads_clock &&
         std::none_of(options.defines.begin(), options.defines.end(), reads_clock) &&
         std::none_of(options.nvrtc_options.begin(), options.nvrtc_options.end(), reads_clock);
}

// Covers exactly what NVRTC is given.
Hash key_for(const Job& job, const CompileOptions& options, std::span<const Plan> plans) {
  Hasher hasher;
  const auto add_list = [&](const auto& list) {
    hasher.add(uint64_t{list.size()});
    for (const auto& text : list) hasher.add(std::string_view(text));
  };
  hasher.add(job.sources.files[0].prepared);
  add_list(job.sources.header_names);
  add_list(job.sources.header_texts);
  add_list(job.command_line.options);
  hasher.add(job.command_line.folder);
  add_list(options.kernels);
  for (const Plan& plan : plans) {
    ShortText<48> text;
    text.print("{} {} {}", plan.target, plan.cubin, plan.ptx);
    hasher.add(text);
  }
  return hasher.hash();
}

void store(const Cache& cache, Hash key, const Module& module, Handlers& handlers) {
  const Result<void> stored = cache.store(key, module);
  if (stored) return;
  ShortText<512> text;
  text.print("the compile cache is not working: {}", stored.error().message());
  ignore(handlers.emit({.severity = Severity::kRemark, .message = text, .error = &stored.error()}));
}

Result<Module> compile_with(RuntimeState& runtime, const CompileOptions& options) {
  const auto alive = Ref<RuntimeState>::share(&runtime);  // A handler may drop the caller's Runtime.
  Handlers& handlers = runtime.handlers();
  TILLER_TRY(validate(options));
  TILLER_TRY_ASSIGN(const Nvrtc* nvrtc, runtime.nvrtc());
  TILLER_TRY_ASSIGN(const Vector<Plan> plans, plan_targets(*nvrtc, options.targets, handlers));
  TILLER_TRY_ASSIGN(Toolkit toolkit, Toolkit::find(nvrtc->library.path()));
  TILLER_TRY_ASSIGN(Sources sources, Sources::gather(options, toolkit, names_files(options), handlers));
  TILLER_TRY_ASSIGN(const CommandLine command_line, CommandLine::make(options, nvrtc->version, toolkit, sources));
  const Job job{*nvrtc, sources, command_line};
  Reporter reporter(*nvrtc, toolkit, sources, handlers);

  const Hash key = key_for(job, options, plans);
  TILLER_TRY_ASSIGN(const Hasher installation, installation_stamp(*nvrtc, toolkit));
  TILLER_TRY_ASSIGN(const std::optional<Cache> cache, Cache::locate(options, installation, handlers));
  const bool caching = cache && is_repeatable(options, sources);
  if (std::optional<Module> found = caching ? cache->find(key) : std::nullopt) {
    TILLER_TRY(reporter.report(found->log()));
    if (options.report != nullptr) options.report->cached = true;
    return std::move(*found);
  }

  Transcript transcript;
  Result<Module> module = build(job, options, plans, key, transcript);
  if (!module) return fail(reporter.report_failure(std::move(module.error()), transcript.log, transcript.refused_ptx));
  TILLER_TRY(reporter.report(transcript.log));
  if (caching) store(*cache, key, *module, handlers);
  return module;
}

}  // namespace
}  // namespace detail

Result<Module> compile(const Runtime& runtime, const CompileOptions& options, Site site) {
  if (options.report != nullptr) options.report->cached = false;
  return detail::with_state<detail::RuntimeState>(
      runtime, site, [&](detail::RuntimeState& state) { return detail::compile_with(state, options); });
}

}  // namespace tiller
