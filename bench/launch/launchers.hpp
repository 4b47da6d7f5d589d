// The ways of launching one kernel with four arguments, on a driver that does nothing.
#pragma once

#include <functional>
#include <string_view>

namespace tiller::bench {

// Launches that many times, on a stream of its own. All launchers share the kernel and its buffers.
using Launcher = std::function<void(int count)>;

// `language` is "cpp", "c", or "raw" for cuLaunchKernel with its status checked. `form` is one of:
//   fixed     a grid and a block, and arguments of just the parameters' types
//   cover     the same with cover(), as have all the rest
//   convert   a size_t that must be narrowed to an int
//   arrays    a kernel that takes Checks and two Arrays, given buffers
//   view      a kernel that takes a two-dimensional Array, given a View
//   struct    a struct of 24 bytes
//   pool      memory from the stream's pool
// With `current`, a DeviceGuard is in force on this thread from then on. Empty for an unknown name.
Launcher make_launcher(std::string_view language, std::string_view form, bool current = false);

// How many driver functions this thread has called.
long driver_calls();

// Makes that many more C handles, and keeps them.
void add_live_handles(int count);

}  // namespace tiller::bench
