// Contexts: the owners of memory, modules, streams and events.
#pragma once

#include <array>
#include <set>
#include <vector>

#include "emulator/driver/device.hpp"
#include "emulator/driver/handles.hpp"

namespace tiller::emulator::driver {

struct Stream;

// One life of a context. A primary context that is reset and retained again is a new Context with the same handle.
struct Context {
  using Handle = CUcontext;
  static constexpr const char* kName = "context";
  static constexpr CUresult kBadHandle = CUDA_ERROR_INVALID_CONTEXT;

  explicit Context(Device& owner) : device(owner) {}

  Device& device;
  CUcontext handle = nullptr;
  uint64_t id = next_id();
  unsigned flags = 0;
  bool destroyed = false;

  std::shared_ptr<Stream> legacy_stream;         // Made at first use.
  std::vector<std::shared_ptr<Stream>> working;  // Streams that have a worker thread, destroyed ones too.
  std::set<uint64_t> peers;                      // Ids of the contexts that it has been given access to.

  Heap heap;
  std::array<size_t, 7> limits = {1024, 1 << 20, heap.limit, 2, 2048, 64, 0};  // By CUlimit.
  CUfunc_cache cache_preference = CU_FUNC_CACHE_PREFER_NONE;
};

// Whether the context can take a call: it is alive, no fault has been noticed, and the caller is no host function.
[[nodiscard]] CUresult check_usable(const Context& context);

Found<Context> current_context();
Found<Context> find_usable_context(CUcontext handle);

// An object whose context is usable.
template <class T>
Found<T> find_usable(typename T::Handle handle) {
  FIND(object, find<T>(handle));
  TRY(check_usable(*object->context));
  return object;
}

}  // namespace tiller::emulator::driver
