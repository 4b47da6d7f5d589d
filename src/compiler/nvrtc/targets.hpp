// Chooses, for the targets that were asked for, what this NVRTC can make and their drivers can load.
#pragma once

#include "core/handlers.hpp"
#include "core/vector.hpp"
#include "runtime/nvrtc.hpp"
#include "tiller/list.hpp"
#include "tiller/target.hpp"

namespace tiller::detail {

struct Plan {
  Target target;  // With no driver version.
  bool cubin = false;
  bool ptx = false;
};

// Lowest first, and none twice. Fails with kNotSupported. `handlers` hear of each target that another stands in for.
[[nodiscard]] Result<Vector<Plan>> plan_targets(const Nvrtc& nvrtc, const List<Target>& wanted, Handlers& handlers);

}  // namespace tiller::detail
