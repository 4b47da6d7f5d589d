// Graph: a sequence of work that Stream::launch issues in one call, as a CUDA graph. It comes from a module
// (LoadedModule::graph) or from a capture (Stream::end_capture).
//
// It is a counted reference, and is used by one thread at a time. A module's graph keeps its kernels alive, but not the
// arguments that it was last launched with. A captured one keeps all that was captured through Tiller.
#pragma once

#include <span>

#include "tiller/deadline.hpp"
#include "tiller/detail/handle.hpp"
#include "tiller/module.hpp"
#include "tiller/native.hpp"
#include "tiller/result.hpp"

namespace tiller {

class Graph : public detail::Handle {
 public:
  // What a launch must name. A captured graph has none.
  std::span<const GraphArgumentInfo> arguments() const;

  // Null for a module's graph until its first launch, and a later launch may replace it.
  NativeGraphExec native() const;

  // Empties this handle. If it was the last, destroys the graph, and returns a failure that the destructor would have
  // given to the diagnostic handlers. Launches that are pending still run. If it has callbacks, it waits for them.
  [[nodiscard]] Result<void> close(Site site = Site::here());

  // The same, but waits until the deadline and no longer. After kTimedOut the handle is empty, and its callbacks may
  // still run.
  [[nodiscard]] Result<void> close_by(Deadline deadline, Site site = Site::here());
};

}  // namespace tiller
