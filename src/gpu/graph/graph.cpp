// Launching a Graph, of either kind.

#include "gpu/graph/graph_state.hpp"

namespace tiller {

using namespace detail;

Result<void> GraphState::destroy_native() {
  const Driver& driver = device->driver;
  Result<void> result;
  if (executable != nullptr) result = driver.cuGraphExecDestroy(std::exchange(executable, nullptr));
  if (definition != nullptr) result = first_failure(result, driver.cuGraphDestroy(std::exchange(definition, nullptr)));
  return result;
}

Result<void> GraphState::dispose(Site site) {
  const auto destroy = [&] { return destroy_native(); };
  return needs_idle_device ? device->after_backlog(site, destroy) : device->run_relaxed(site, destroy);
}

std::span<const GraphArgumentInfo> Graph::arguments() const {
  const auto* graph = Access::peek<GraphState>(*this);
  if (graph == nullptr || graph->info == nullptr) return {};
  return graph->info->arguments;
}

NativeGraphExec Graph::native() const { return *this ? Access::peek<GraphState>(*this)->executable : nullptr; }

Result<void> Graph::close(Site site) { return close_handle<GraphState>(*this, site); }

Result<void> Stream::launch_list(const Graph& graph, std::span<const NamedArgument> arguments, Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) -> Result<void> {
    TILLER_TRY_ASSIGN(GraphState * state, state_of<GraphState>(graph));
    if (!self.device->same_as(*state->device)) return fail(self.device->foreign("the graph", *state->device));
    TILLER_TRY(self.runs_at_once("launch a graph"));
    if (state->info != nullptr) {
      TILLER_TRY(prepare(*state, self, arguments, site));
      if (state->executable == nullptr) return {};  // Every step covers nothing.
    } else {
      TILLER_ENSURE(arguments.empty(), Code::kInvalidArgument,
                    "a captured graph takes no arguments, but was given '{}'", arguments[0].name);
    }
    if (state->lease) {
      TILLER_TRY(self.watch(state->lease));
      state->lease->note_replay(site);
    }
    TILLER_TRY(self.will_use(*state));
    TILLER_TRY(self.device->driver.cuGraphLaunch(state->executable, self.native));
    self.lane->remember(state->label, site);
    return {};
  });
}

}  // namespace tiller
