#include "compiler/build.hpp"

#include <algorithm>

#include "compiler/probe.hpp"
#include "module/contents.hpp"
#include "module/image/image.hpp"
#include "module/lexing.hpp"

namespace tiller::detail {
namespace {

// A kernel in one target's code, and the name expression that stands for it.
struct Choice {
  std::string_view name;
  const Signature* entry;
};

bool is_mangled(std::string_view symbol) { return symbol.starts_with("_Z"); }

std::string_view unqualified(std::string_view name) { return slice(name, name.rfind(':') + 1); }

bool is_supplied(const GlobalInfo& global) {
  return mentions_probe(global.symbol) || is_one_of(global.symbol, {"INFINITY", "NAN"});
}

constexpr std::string_view kInternalMark = "_INTERNAL_";

// The symbols with internal linkage that PTX has more than once, and so uses. A namespace's constants have one too.
Result<Index> used_internal_symbols(std::string_view ptx) {
  Index declared;
  Index used;
  for (size_t end = 0, begin = 0; (begin = ptx.find(kInternalMark, end)) != std::string_view::npos;) {
    for (end = begin; end < ptx.size() && is_identifier_byte(ptx[end]);) ++end;
    while (begin > 0 && is_identifier_byte(ptx[begin - 1])) --begin;
    const Hash symbol = hash_of(slice(ptx, begin, end));
    TILLER_TRY_ASSIGN(const bool fresh, declared.add(symbol));
    if (!fresh) TILLER_TRY(used.add(symbol));
  }
  return used;
}

template <class Item>
Result<Index> index_by(std::span<const Item> items, std::string_view Item::*member) {
  Index index;
  for (size_t i = 0; i < items.size(); ++i) TILLER_TRY(index.add(hash_of(items[i].*member), i));
  return index;
}

class Builder {
 public:
  Builder(const Job& job, const CompileOptions& options, Transcript& transcript)
      : job_(job), options_(options), listed_(!options.kernels.empty()), transcript_(transcript) {}

  Result<Module> run(std::span<const Plan> plans, Hash key) {
    TILLER_TRY(listed_ ? take_listed_names() : guess_names());
    for (const Plan& plan : plans) {
      if (const CompileReport* report = options_.report; report != nullptr && report->on_target != nullptr) {
        report->on_target(plan.target, report->user_data);
      }
      TILLER_TRY(add_target(plan).map_error(
          [&](const Error& error) { return error.with(during("compiling {} for {}", source_name(), plan.target)); }));
    }
    if (kernels_.empty()) {
      return fail(make_error(Code::kCompilationFailed, "{}: the source has no kernel", source_name())
                      .with(hint("a kernel is a __global__ function; a template or an overload must be named, as in "
                                 "scale<float>")));
    }
    return build_module(
        {.images = images_, .kernels = kernels_, .globals = globals_, .log = transcript_.log, .key = key});
  }

 private:
  std::string_view source_name() const { return job_.sources.files[0].name; }

  Result<void> take_listed_names() {
    Index seen;
    for (std::string_view name : options_.kernels) {
      TILLER_TRY_ASSIGN(const bool fresh, seen.add(hash_of(trim(name))));
      if (fresh) TILLER_TRY(names_.push(trim(name)));
    }
    return {};
  }

  // Naming the kernels that the scan saw saves running the front end again to probe them. A wrong guess costs only
  // time.
  Result<void> guess_names() {
    const Vector<KernelSighting>& seen = job_.sources.files[0].scan.kernels;
    Index once;
    Index overloaded;
    for (const KernelSighting& kernel : seen) {
      TILLER_TRY_ASSIGN(const bool fresh, once.add(hash_of(kernel.name)));
      if (!fresh) TILLER_TRY(overloaded.add(hash_of(kernel.name)));
    }
    for (const KernelSighting& kernel : seen) {
      if (kernel.unconditional && !overloaded.find(hash_of(kernel.name))) TILLER_TRY(names_.push(kernel.name));
    }
    return {};
  }

  Result<void> add_target(const Plan& plan) {
    TILLER_TRY_ASSIGN(Program compiled, compile_and_probe(plan));
    TILLER_TRY(add_to_log(compiled.log));
    if (compiled.status != 0) {
      transcript_.refused_ptx = std::move(compiled.ptx);
      return job_.nvrtc.nvrtcCompileProgram.check(compiled.status);
    }
    TILLER_TRY_ASSIGN(ImageSummary read, read_ptx(compiled.ptx));
    TILLER_TRY(programs_.push(std::move(compiled)));
    TILLER_TRY(summaries_.push(std::move(read)));
    const Program& program = programs_.back();
    const ImageSummary& summary = summaries_.back();

    if (plan.cubin) {
      const Target target{plan.target.sm, plan.target.suffix, oldest_driver_for_cubin(job_.nvrtc.version)};
      TILLER_TRY(images_.push({ImageKind::kCubin, target, as_bytes(program.cubin)}));
    }
    if (plan.ptx) TILLER_TRY(images_.push(summary.image));

    TILLER_TRY_ASSIGN(const Vector<Choice> choices, listed_ ? choose_listed(program, summary) : choose_plain(summary));
    Vector<std::string_view> unknown;
    for (const Choice& choice : choices) {
      if (probes_.find(choice.name) != nullptr) continue;
      TILLER_TRY_ASSIGN(const bool fresh, probed_.add(hash_of(choice.name)));
      if (fresh) TILLER_TRY(unknown.push(choice.name));
    }
    TILLER_TRY(probes_.learn(job_, plan.target, unknown));
    for (const Choice& choice : choices) TILLER_TRY(add_kernel(choice));
    return add_globals(program, summary);
  }

  // The names come first among the name expressions, and their probes after them.
  Result<Program> compile_and_probe(const Plan& plan) {
    const Stage stage = plan.cubin ? Stage::kCubin : Stage::kPtx;
    Vector<String> expressions;
    for (const bool probe : {false, true}) {
      for (const std::string_view name : names_) {
        TILLER_TRY_ASSIGN(String expression, probe ? probe_expression(name) : String::from(name));
        TILLER_TRY(expressions.push(std::move(expression)));
      }
    }
    TILLER_TRY_ASSIGN(Program program, Program::run(job_, plan.target, stage, expressions));
    if (program.status == 0) {
      for (size_t i = 0; i < names_.size(); ++i) {
        TILLER_TRY(probes_.record(names_[i], program.lowered[names_.size() + i]));
      }
    }
    if (program.status != NVRTC_ERROR_COMPILATION || names_.empty()) return program;
    if (!mentions_probe(program.log) && !contains(program.log, "__nv_name_map")) return program;

    // What was added here may be the cause, and in any case has no place in the user's log.
    if (!listed_) names_.clear();
    expressions.truncate(names_.size());
    return Program::run(job_, plan.target, stage, expressions);
  }

  Result<Vector<Choice>> choose_listed(const Program& program, const ImageSummary& summary) const {
    TILLER_TRY_ASSIGN(const Index entries, index_by<Signature>(summary.kernels, &Signature::symbol));
    Vector<Choice> choices;
    for (size_t i = 0; i < names_.size(); ++i) {
      if (const std::optional<size_t> position = entries.find(hash_of(program.lowered[i]))) {
        TILLER_TRY(choices.push({names_[i], &summary.kernels[*position]}));
      } else if (probes_.find(names_[i]) != nullptr) {
        return fail(Code::kCompilationFailed, "{}: the kernel {} is declared but not defined", source_name(),
                    names_[i]);
      }
    }
    return choices;
  }

  Result<Vector<Choice>> choose_plain(const ImageSummary& summary) {
    TILLER_TRY_ASSIGN(const Vector<std::string_view> written, written_names(summary));
    Vector<Choice> choices;
    for (size_t i = 0; i < summary.kernels.size(); ++i) {
      const Signature& entry = summary.kernels[i];
      if (is_mangled(entry.name) || contains(entry.name, "<")) {
        TILLER_TRY(remark_left_out(entry));
      } else {
        TILLER_TRY(choices.push({written[i].empty() ? entry.name : written[i], &entry}));
      }
    }
    return choices;
  }

  // For each kernel, its name in the source if the scan saw it. A symbol has inline namespaces that a person leaves
  // out, and that of an extern "C" kernel has no namespaces at all.
  Result<Vector<std::string_view>> written_names(const ImageSummary& summary) const {
    TILLER_TRY_ASSIGN(const Index entries, index_by<Signature>(summary.kernels, &Signature::name));
    Vector<std::string_view> written;
    TILLER_TRY(written.resize(summary.kernels.size()));
    for (const SourceFile& file : job_.sources.files) {
      for (const KernelSighting& kernel : file.scan.kernels) {
        if (const std::optional<size_t> exact = entries.find(hash_of(kernel.path))) {
          written[*exact] = kernel.name;
        } else if (const std::optional<size_t> bare = entries.find(hash_of(unqualified(kernel.path)))) {
          if (written[*bare].empty() && !is_mangled(summary.kernels[*bare].symbol)) written[*bare] = kernel.name;
        }
      }
    }
    return written;
  }

  Result<void> add_kernel(const Choice& choice) {
    Signature kernel = *choice.entry;
    kernel.name = choice.name;
    take(kernel.name, "&");
    if (const Vector<Parameter>* parameters = probes_.find(choice.name)) {
      TILLER_TRY(check_parameters(kernel, *parameters));
      kernel.parameters = *parameters;
    } else if (!listed_ && is_mangled(kernel.symbol)) {
      return remark_left_out(*choice.entry);
    } else {
      TILLER_TRY(add_own_line(
          "warning", "the types of {}'s parameters could not be read, so only their sizes are checked", kernel.name));
    }

    if (const std::optional<size_t> earlier = kernel_names_.find(hash_of(kernel.name))) {
      return kernels_[*earlier].symbol == kernel.symbol ? Result<void>() : fail(varies(kernel.name));
    }
    TILLER_TRY(kernel_names_.add(hash_of(kernel.name), kernels_.size()));
    return kernels_.push(kernel);
  }

  // `kernel` has the sizes that this target's code takes.
  Result<void> check_parameters(const Signature& kernel, std::span<const Parameter> probed) const {
    for (size_t i = 0; i < probed.size(); ++i) {
      if (probed[i].size != 0) continue;
      return fail(make_error(Code::kCompilationFailed, "{}: parameter {} of the kernel {} is a reference",
                             source_name(), i, kernel.name)
                      .with(hint("it would refer to host memory; take the value, or a pointer to device memory")));
    }
    const auto same_size = [](const Parameter& a, const Parameter& b) { return a.size == b.size; };
    if (std::equal(probed.begin(), probed.end(), kernel.parameters.begin(), kernel.parameters.end(), same_size))
      return {};
    return fail(varies(kernel.name));
  }

  Error varies(std::string_view kernel) const {
    return make_error(Code::kCompilationFailed,
                      "{}: the kernel {} has other parameters, or another symbol, for one "
                      "target than for another",
                      source_name(), kernel)
        .with(hint("keep __CUDA_ARCH__ out of its declaration, or compile a module for each target"));
  }

  Result<void> add_globals(const Program& program, const ImageSummary& summary) {
    Index named;  // A listed name may be that of a variable, such as &table<float>.
    for (size_t i = 0; listed_ && i < names_.size(); ++i) TILLER_TRY(named.add(hash_of(program.lowered[i]), i));
    TILLER_TRY_ASSIGN(const Index used, used_internal_symbols(program.ptx));
    for (GlobalInfo global : summary.globals) {
      const Hash symbol = hash_of(global.symbol);
      if (const std::optional<size_t> position = named.find(symbol)) {
        global.name = names_[*position];
        take(global.name, "&");
      } else if (is_supplied(global) ||
                 (is_mangled(global.symbol) && contains(global.symbol, kInternalMark) && !used.find(symbol))) {
        continue;
      }
      TILLER_TRY_ASSIGN(const bool fresh, global_names_.add(hash_of(global.name)));
      if (fresh) TILLER_TRY(globals_.push(global));
    }
    return {};
  }

  Result<void> remark_left_out(const Signature& entry) {
    TILLER_TRY_ASSIGN(const String name, demangled_name(entry.symbol));
    return add_own_line("remark", "the kernel {} is left out, since a template or an overload must be named", name);
  }

  // Goes through the log, so that a cached module says it too.
  Result<void> add_own_line(const char* severity, std::string_view format, std::string_view name) {
    TILLER_TRY_ASSIGN(const String text, String::from(format, name));
    TILLER_TRY_ASSIGN(const String line, String::from("tiller: {}: {}\n", severity, text));
    return add_to_log(line);
  }

  // Most targets draw the same words, which are kept once.
  Result<void> add_to_log(std::string_view text) {
    if (text.empty()) return {};
    TILLER_TRY_ASSIGN(const bool fresh, logged_.add(hash_of(text)));
    return fresh ? transcript_.log.append("{}{}", text, text.ends_with('\n') ? "" : "\n") : Result<void>();
  }

  const Job& job_;
  const CompileOptions& options_;
  const bool listed_;
  Transcript& transcript_;
  Index logged_;

  Vector<std::string_view> names_;  // Listed, or else guessed.
  Probes probes_;
  Index probed_;  // The names for which the front end was run again.

  // The contents, and what they view.
  Vector<ImageInfo> images_;
  Vector<Signature> kernels_;
  Vector<GlobalInfo> globals_;
  Index kernel_names_;
  Index global_names_;
  Vector<Program> programs_;
  Vector<ImageSummary> summaries_;
};

}  // namespace

Result<Module> build(const Job& job, const CompileOptions& options, std::span<const Plan> plans, Hash key,
                     Transcript& transcript) {
  return Builder(job, options, transcript).run(plans, key);
}

}  // namespace tiller::detail
