// Handles are numbers that are never used twice, so a stale or foreign one is an error and never a crash.
//
// A type that has handles names their type as `Handle`, itself as `kName`, and the code for a bad one as `kBadHandle`.
#pragma once

#include <cstdint>
#include <map>

#include "emulator/driver/call.hpp"

namespace tiller::emulator::driver {

// Unique in the process. Clear of CU_STREAM_LEGACY and its kind, and aligned as a pointer would be.
inline uint64_t next_id() {
  static uint64_t last = 0x10000;
  return last += 16;
}

// The live objects of a type, oldest first.
template <class T>
auto& objects() {
  return immortal<std::map<typename T::Handle, std::shared_ptr<T>>>();
}

template <class T>
typename T::Handle add_handle(std::shared_ptr<T> object) {
  const auto handle = reinterpret_cast<typename T::Handle>(next_id());
  objects<T>().emplace(handle, std::move(object));
  return handle;
}

template <class T>
Found<T> find(typename T::Handle handle) {
  if (const auto found = objects<T>().find(handle); found != objects<T>().end()) return found->second;
  if (handle == nullptr) return fail(T::kBadHandle, "The ", T::kName, " is null");
  return fail(T::kBadHandle, "There is no ", T::kName, " ", Hex{reinterpret_cast<uintptr_t>(handle)},
              ": it was destroyed, or never made");
}

template <class T, class Condition>
void remove_handles_if(Condition condition) {
  std::erase_if(objects<T>(), [&](const auto& entry) { return condition(*entry.second); });
}

}  // namespace tiller::emulator::driver
