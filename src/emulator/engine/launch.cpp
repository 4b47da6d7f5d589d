#include "emulator/engine/launch.hpp"

#include <algorithm>
#include <cfenv>

#include "emulator/engine/grid.hpp"
#include "emulator/engine/text.hpp"

namespace tiller::emulator {
namespace {

constexpr uint32_t kMostThreads = 1024;

// Empty if the launch fits the kernel.
std::string objection_to(const Kernel& kernel, const Launch& launch) {
  const Dim3 block = launch.block;
  const uint32_t most_threads = kernel.max_threads != 0 ? std::min(kernel.max_threads, kMostThreads) : kMostThreads;
  if (launch.grid.count() == 0 || block.count() == 0) {
    return concat("grid ", spell(launch.grid), " with block ", spell(block), " has no threads");
  }
  if (std::max({block.x, block.y, block.z}) > most_threads || block.count() > most_threads) {
    return concat("block ", spell(block), " has more than ", most_threads, " threads");
  }
  if (kernel.required_block.x != 0 && block != kernel.required_block) {
    return concat("the block is ", spell(block), ", but must be ", spell(kernel.required_block));
  }
  if (launch.dynamic_shared_bytes > kLargestDynamicShared) {
    return concat(launch.dynamic_shared_bytes, " bytes of dynamic shared memory are more than ", kLargestDynamicShared);
  }
  if (launch.parameters.size() < kernel.parameter_bytes) {
    return concat("it takes ", kernel.parameter_bytes, " bytes of parameters, but was given ",
                  launch.parameters.size());
  }
  return {};
}

}  // namespace

std::optional<Fault> run(const Kernel& kernel, const Launch& launch, Memory& memory) {
  const auto refused = [&kernel](FaultKind kind, const std::string& reason) {
    return Fault{kind, concat("cannot launch ", demangle(kernel.name), ": ", reason)};
  };
  if (!kernel.refusal.empty()) return refused(FaultKind::kNotSupported, kernel.refusal);
  if (const std::string objection = objection_to(kernel, launch); !objection.empty()) {
    return refused(FaultKind::kInvalidLaunch, objection);
  }

  // The program may have changed the rounding mode, unmasked exceptions, or asked for subnormals to be flushed.
  std::fenv_t environment;
  std::fegetenv(&environment);
  std::fesetenv(FE_DFL_ENV);
  std::optional<Fault> fault = Grid(kernel, launch, memory).run();
  std::fesetenv(&environment);
  return fault;
}

}  // namespace tiller::emulator
