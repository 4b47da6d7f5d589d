// A module's graph as a CUDA graph: built at the first launch, and updated where its arguments change.

#include <algorithm>
#include <cstring>

#include "core/suggest.hpp"
#include "gpu/graph/graph_state.hpp"
#include "gpu/launch/binder.hpp"

namespace tiller {
namespace detail {
namespace {

using Step = GraphState::Step;

Result<void> add_step(GraphState& graph, LoadedState& loaded, size_t index) {
  const GraphInfo& info = *graph.info;
  const GraphStepInfo& described = info.steps[index];
  const Signature& signature = loaded.module.kernels()[described.kernel];
  TILLER_ENSURE(!described.shape.cooperative && described.shape.cluster == Dim3(1), Code::kNotSupported,
                "step {} of graph {} is a cooperative or cluster launch, which only a captured graph can hold", index,
                info.name);

  Step step;
  for (size_t earlier = 0; earlier < index && !step.kernel; ++earlier) {
    if (info.steps[earlier].kernel == described.kernel) step.kernel = graph.steps[earlier].kernel;
  }
  if (!step.kernel) {
    TILLER_TRY_ASSIGN(step.kernel, KernelState::find(loaded, signature));
  }
  if (step.kernel->has_checks) {
    TILLER_TRY_ASSIGN(const String name, String::from("{} (step {} of graph {})", signature.name, index, info.name));
    TILLER_TRY_ASSIGN(step.label, graph.device->labels.intern(name));
  }
  for (const GraphRepeatInfo& repeat : info.repeats) {
    if (index - repeat.first < repeat.count) step.times = repeat.times;
  }
  for (const Parameter& parameter : signature.parameters) step.bytes += parameter.size;
  step.first_byte = graph.wanted.size();
  step.first_node = graph.nodes.size();
  TILLER_TRY(graph.wanted.resize(step.first_byte + step.bytes));
  TILLER_TRY(graph.nodes.resize(step.first_node + step.times));
  return graph.steps.push(std::move(step));
}

Result<Ref<GraphState>> make_graph(LoadedState& loaded, const GraphInfo& info) {
  TILLER_TRY_ASSIGN(auto graph, make_on<GraphState>(*loaded.device));
  graph->info = &info;
  TILLER_TRY_ASSIGN(const String name, String::from("graph {}", info.name));
  TILLER_TRY_ASSIGN(graph->label, loaded.device->labels.intern(name));
  for (size_t index = 0; index < info.steps.size(); ++index) TILLER_TRY(add_step(*graph, loaded, index));
  TILLER_TRY(graph->applied.resize(graph->wanted.size()));
  TILLER_TRY(graph->given.resize(info.arguments.size()));
  return graph;
}

[[gnu::cold]] Error unknown_argument(const GraphInfo& info, std::string_view name) {
  NameSuggester names(name);
  for (const GraphArgumentInfo& argument : info.arguments) names.consider(argument.name);
  ShortText<256> owner;
  owner.print("graph {}", info.name);
  return names.error(Code::kInvalidArgument, owner, "argument");
}

Result<void> match_names(GraphState& graph, std::span<const NamedArgument> arguments) {
  const GraphInfo& info = *graph.info;
  std::fill(graph.given.begin(), graph.given.end(), nullptr);
  for (const NamedArgument& argument : arguments) {
    size_t index = 0;
    while (index < info.arguments.size() && info.arguments[index].name != argument.name) ++index;
    if (index == info.arguments.size()) return fail(unknown_argument(info, argument.name));
    TILLER_ENSURE(graph.given[index] == nullptr, Code::kInvalidArgument, "argument '{}' of graph {} is given twice",
                  argument.name, info.name);
    graph.given[index] = &argument.value;
  }
  for (size_t index = 0; index < info.arguments.size(); ++index) {
    TILLER_ENSURE(graph.given[index] != nullptr, Code::kArgumentNotFound,
                  "graph {} was not given its argument '{}', {}", info.name, info.arguments[index].name,
                  info.arguments[index].type);
  }
  return {};
}

[[gnu::cold]] Error wrong_argument(const Error& error, const GraphInfo& info, uint32_t index) {
  return Binder::with_subject(error, message("argument '{}' of graph {}", info.arguments[index].name, info.name));
}

// Works out what a step's nodes should hold.
Result<void> bind_step(GraphState& graph, const GraphStepInfo& described, Step& step, const Checks& checks) {
  Binder binder(*graph.device);
  std::byte* bytes = graph.wanted.data() + step.first_byte;

  const uint32_t* index = described.arguments.data();
  const PlainParameter* plain = step.kernel->plain_parameters;
  for (const Parameter& parameter : step.kernel->signature.parameters) {
    const PlainParameter& wanted = *plain++;
    void* value = const_cast<Checks*>(&checks);
    if (parameter.kind != ParameterKind::kChecks && !wanted.takes(*graph.given[*index++], value)) {
      const Result<const void*> bound = binder.bind(*graph.given[index[-1]], parameter);
      if (!bound) return fail(wrong_argument(bound.error(), *graph.info, index[-1]));
      value = const_cast<void*>(*bound);
    }
    std::memcpy(std::exchange(bytes, bytes + parameter.size), value, parameter.size);
  }

  LaunchShape shape = described.shape;
  if (!described.cover.empty()) {
    uint64_t extents[3] = {1, 1, 1};
    for (size_t axis = 0; axis < described.cover.size(); ++axis) {
      const GraphExtentInfo& source = described.cover[axis];
      const Result<uint64_t> extent = Binder::extent_of(*graph.given[source.argument], source.axis);
      if (!extent) return fail(wrong_argument(extent.error(), *graph.info, source.argument));
      extents[axis] = *extent;
    }
    shape.grid = {extents[0], extents[1], extents[2]};
    shape.unit = GridUnit::kThreads;
  }
  step.wanted = {};
  return resolve(*step.kernel, shape, step.wanted);
}

class NodeParameters {
 public:
  NodeParameters(GraphState& graph, const Step& step) {
    std::byte* bytes = graph.wanted.data() + step.first_byte;
    void** pointer = pointers_;
    for (const Parameter& parameter : step.kernel->signature.parameters)
      *pointer++ = std::exchange(bytes, bytes + parameter.size);
    const Geometry& geometry = step.wanted;
    node_ = {step.kernel->native, geometry.grid[0],  geometry.grid[1],  geometry.grid[2],
             geometry.block[0],   geometry.block[1], geometry.block[2], geometry.shared_bytes,
             pointers_,           nullptr,           nullptr,           nullptr};
  }

  const CUDA_KERNEL_NODE_PARAMS* get() const { return &node_; }

 private:
  void* pointers_[Binder::kMaxParameters];
  CUDA_KERNEL_NODE_PARAMS node_;
};

void mark_applied(GraphState& graph, Step& step) {
  std::copy_n(graph.wanted.data() + step.first_byte, step.bytes, graph.applied.data() + step.first_byte);
  step.applied = step.wanted;
  step.stale = false;
}

// Chains a node for each launch. A step that covers nothing gets none.
Result<void> build(GraphState& graph) {
  const Driver& driver = graph.device->driver;
  TILLER_TRY(graph.destroy_native());
  TILLER_TRY(driver.cuGraphCreate(&graph.definition, 0));
  CUgraphNode previous = nullptr;
  const GraphRepeatInfo* next_repeat = graph.info->repeats.data();
  const GraphRepeatInfo* const no_repeat = next_repeat + graph.info->repeats.size();
  for (uint32_t first = 0; first < graph.steps.size();) {
    const GraphRepeatInfo run =
        next_repeat != no_repeat && next_repeat->first == first ? *next_repeat++ : GraphRepeatInfo{first, 1, 1};
    for (uint32_t time = 0; time < run.times; ++time) {
      for (const Step& step : std::span(graph.steps.data() + first, run.count)) {
        if (step.wanted.empty()) continue;
        CUgraphNode& node = graph.nodes[step.first_node + time];
        TILLER_TRY(driver.cuGraphAddKernelNode(&node, graph.definition, &previous, previous != nullptr ? 1 : 0,
                                               NodeParameters(graph, step).get()));
        previous = node;
      }
    }
    first += run.count;
  }
  if (previous == nullptr) return {};
  CUgraphExec executable = nullptr;
  TILLER_TRY(driver.cuGraphInstantiateWithFlags(&executable, graph.definition, 0));
  graph.executable = executable;
  for (Step& step : graph.steps) mark_applied(graph, step);
  return {};
}

// Launches that are already queued keep the values that they had.
Result<void> update(GraphState& graph, Step& step) {
  const std::byte* wanted = graph.wanted.data() + step.first_byte;
  const bool same = !step.stale && step.wanted == step.applied &&
                    std::equal(wanted, wanted + step.bytes, graph.applied.data() + step.first_byte);
  if (same || step.wanted.empty()) return {};
  step.stale = true;
  const NodeParameters parameters(graph, step);
  for (CUgraphNode node : std::span(graph.nodes.data() + step.first_node, step.times)) {
    TILLER_TRY(graph.device->driver.cuGraphExecKernelNodeSetParams(graph.executable, node, parameters.get()));
  }
  mark_applied(graph, step);
  return {};
}

}  // namespace

Result<void> prepare(GraphState& graph, StreamState& stream, std::span<const NamedArgument> arguments, Site site) {
  const GraphInfo& info = *graph.info;
  TILLER_TRY(match_names(graph, arguments));
  bool same_nodes = graph.executable != nullptr;
  for (size_t index = 0; index < graph.steps.size(); ++index) {
    Step& step = graph.steps[index];
    TILLER_TRY_ASSIGN(const Checks checks, step.kernel->has_checks ? stream.checks_for(step.label, site) : Checks{});
    const Result<void> bound = bind_step(graph, info.steps[index], step, checks);
    if (!bound) return fail(bound.error().with(during("checking step {}, {}", index, step.kernel->signature.name)));
    same_nodes &= step.wanted.empty() == step.applied.empty();
  }

  for (const NamedArgument& argument : arguments) {
    if (Allocation* allocation = Binder::allocation_of(argument.value)) TILLER_TRY(stream.will_use(*allocation));
  }
  if (!same_nodes) {
    return graph.device->relaxed([&] { return build(graph); }).map_error(during("building graph {}", info.name));
  }
  for (Step& step : graph.steps) TILLER_TRY(update(graph, step));
  return {};
}

}  // namespace detail

using namespace detail;

Result<Graph> LoadedModule::graph(std::string_view name, Site site) const {
  return on_device<LoadedState>(*this, site, [&](LoadedState& self) -> Result<Graph> {
    TILLER_TRY_ASSIGN(const GraphInfo* info, self.module.graph(name));
    return make_graph(self, *info).map(Access::wrap<Graph, GraphState>);
  });
}

}  // namespace tiller
