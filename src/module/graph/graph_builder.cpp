#include "tiller/graph_builder.hpp"

#include <algorithm>
#include <optional>

#include "core/object.hpp"
#include "core/suggest.hpp"
#include "module/arena.hpp"
#include "module/contents.hpp"
#include "module/graph/graph_rules.hpp"

namespace tiller {
namespace detail {
namespace {

struct BuilderState : Object {
  static constexpr const char* kPublicName = "GraphBuilder";

  Module module;
  std::string_view name;
  Vector<GraphArgumentInfo> arguments;
  Vector<GraphStepInfo> steps;
  Vector<GraphRepeatInfo> repeats;
  std::optional<GraphRepeatInfo> open_repeat;
  uint64_t launches = 0;
  Arena arena;
};

// The number of arguments, if none has that name.
uint32_t index_of(const Vector<GraphArgumentInfo>& arguments, std::string_view name) {
  uint32_t index = 0;
  while (index < arguments.size() && arguments[index].name != name) ++index;
  return index;
}

// Finds each of a step's arguments among `arguments`, which gains those that are new.
Result<std::span<const uint32_t>> bind(const GraphStep& step, const Signature& kernel,
                                       Vector<GraphArgumentInfo>& arguments, Arena& arena) {
  TILLER_TRY(check_argument_count(step.arguments.size(), kernel));
  TILLER_TRY_ASSIGN(const std::span<uint32_t> indices, arena.array<uint32_t>(step.arguments.size()));
  size_t position = 0;
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.kind == ParameterKind::kChecks) continue;
    const std::string_view name = step.arguments[position];
    TILLER_ENSURE(is_name(name), Code::kInvalidArgument, "the name of argument {} is empty or holds a NUL", position);
    const uint32_t index = indices[position++] = index_of(arguments, name);
    if (index == arguments.size()) {
      TILLER_TRY(check_argument_total(arguments.size() + 1));
      TILLER_TRY_ASSIGN(const std::string_view kept, arena.copy(name));
      TILLER_TRY(arguments.push({kept, parameter}));
    } else if (agree(arguments[index].type, parameter)) {
      Parameter& type = arguments[index].type;
      type.writable |= parameter.writable;
      type.element_alignment = std::max(type.element_alignment, parameter.element_alignment);
    }
  }
  return indices;
}

Result<std::span<const GraphExtentInfo>> bind_cover(const GraphStep& step, const Vector<GraphArgumentInfo>& arguments,
                                                    Arena& arena) {
  TILLER_TRY_ASSIGN(const std::span<GraphExtentInfo> cover, arena.array<GraphExtentInfo>(step.cover.size()));
  for (size_t i = 0; i < cover.size(); ++i) {
    cover[i] = {index_of(arguments, step.cover[i].argument), step.cover[i].axis};
    if (cover[i].argument < arguments.size()) continue;
    NameSuggester suggester(step.cover[i].argument);
    for (const GraphArgumentInfo& argument : arguments) suggester.consider(argument.name);
    return fail(suggester.error(Code::kNameNotFound, "the graph", "argument"));
  }
  return cover;
}

Result<void> append_step(BuilderState& state, const GraphStep& step) {
  TILLER_ENSURE(!too_long(step.arguments) && !too_long(step.cover), Code::kArgumentOutOfRange,
                "a braced list holds at most {} items; pass a longer one in an array or a vector",
                List<std::string_view>::kMaxBraced);
  TILLER_ENSURE(!step.shape.cooperative && step.shape.cluster == Dim3(1), Code::kNotSupported,
                "only a graph from Stream::end_capture can hold a cooperative or cluster launch");
  TILLER_TRY_ASSIGN(const Signature* kernel, state.module.kernel(step.kernel));
  const uint64_t launches = state.launches + (state.open_repeat ? state.open_repeat->times : 1);
  TILLER_TRY(check_launch_total(launches));

  Vector<GraphArgumentInfo> arguments;  // A copy, so that a failure changes nothing.
  TILLER_TRY(arguments.append(state.arguments));
  GraphStepInfo info{.kernel = static_cast<uint32_t>(kernel - state.module.kernels().data()),
                     .shape = step.shape,
                     .cover = {},
                     .arguments = {}};
  TILLER_TRY_ASSIGN(info.arguments, bind(step, *kernel, arguments, state.arena));
  TILLER_TRY_ASSIGN(info.cover, bind_cover(step, arguments, state.arena));
  if (!info.cover.empty()) {
    info.shape.grid = 1;
    info.shape.unit = GridUnit::kThreads;
  }
  TILLER_TRY(check_step(info, *kernel, arguments));

  TILLER_TRY(state.steps.push(info));
  state.arguments = std::move(arguments);
  state.launches = launches;
  if (state.open_repeat) ++state.open_repeat->count;
  return {};
}

}  // namespace
}  // namespace detail

using detail::BuilderState;

Result<GraphBuilder> GraphBuilder::create(const Module& module, std::string_view name, Site site) {
  return detail::at(site, [&]() -> Result<GraphBuilder> {
    if (!module) return fail(detail::empty_handle("Module"));
    TILLER_ENSURE(detail::is_name(name), Code::kInvalidArgument, "a graph's name cannot be empty or hold a NUL");
    for (const GraphInfo& graph : module.graphs()) {
      TILLER_ENSURE(graph.name != name, Code::kInvalidArgument, "the module already has a graph named '{}'", name);
    }
    TILLER_TRY_ASSIGN(auto state, detail::make<BuilderState>());
    TILLER_TRY_ASSIGN(state->name, state->arena.copy(name));
    state->module = module;
    return detail::Access::wrap<GraphBuilder>(std::move(state));
  });
}

Result<void> GraphBuilder::add_step(const GraphStep& step, Site site) const {
  return detail::with_state<BuilderState>(*this, site, [&](BuilderState& state) {
    return append_step(state, step).map_error([&](const Error& error) {
      if (error.is(Code::kOutOfMemory)) return error;
      return error.with(detail::headline("step {} ({}) of graph '{}': {}", state.steps.size(), step.kernel, state.name,
                                         error.message()));
    });
  });
}

Result<void> GraphBuilder::begin_repeat(uint32_t times, Site site) const {
  return detail::with_state<BuilderState>(*this, site, [&](BuilderState& state) -> Result<void> {
    TILLER_ENSURE(!state.open_repeat, Code::kInvalidState,
                  "repeats do not nest, and graph '{}' has had one open since step {}", state.name,
                  state.open_repeat->first);
    TILLER_ENSURE(times >= 1 && times <= kMaxLaunches - state.launches, Code::kArgumentOutOfRange,
                  "a repeat at step {} of graph '{}' cannot run {} times: it must run once, and there is room for {} "
                  "more launches",
                  state.steps.size(), state.name, times, kMaxLaunches - state.launches);
    state.open_repeat = {.first = static_cast<uint32_t>(state.steps.size()), .times = times};
    return {};
  });
}

Result<void> GraphBuilder::end_repeat(Site site) const {
  return detail::with_state<BuilderState>(*this, site, [&](BuilderState& state) -> Result<void> {
    TILLER_ENSURE(state.open_repeat, Code::kInvalidState, "graph '{}' has no open repeat to end", state.name);
    TILLER_ENSURE(state.open_repeat->count > 0, Code::kInvalidState, "the repeat at step {} of graph '{}' has no steps",
                  state.open_repeat->first, state.name);
    TILLER_TRY(state.repeats.push(*state.open_repeat));
    state.open_repeat.reset();
    return {};
  });
}

Result<Module> GraphBuilder::finish(Site site) const {
  return detail::with_state<BuilderState>(*this, site, [&](BuilderState& state) -> Result<Module> {
    TILLER_ENSURE(!state.open_repeat, Code::kInvalidState, "the repeat at step {} of graph '{}' needs an end_repeat",
                  state.open_repeat->first, state.name);
    TILLER_ENSURE(!state.steps.empty(), Code::kInvalidState, "graph '{}' has no steps", state.name);
    detail::ModuleContents contents = detail::contents_of(state.module);
    detail::Vector<GraphInfo> graphs;
    TILLER_TRY(graphs.append(contents.graphs));
    TILLER_TRY(graphs.push({state.name, state.arguments, state.steps, state.repeats}));
    contents.graphs = graphs;
    contents.key = {};  // It is no longer what the compiler made.
    return build_module(contents);
  });
}

}  // namespace tiller
