// Events: points in a stream that can be timed and waited for.
#pragma once

#include <chrono>

#include "emulator/driver/queue.hpp"

namespace tiller::emulator::driver {

struct Event {
  using Handle = CUevent;
  static constexpr const char* kName = "event";
  static constexpr CUresult kBadHandle = CUDA_ERROR_INVALID_HANDLE;

  std::shared_ptr<Context> context;
  unsigned flags = 0;

  // Of the latest record. `time` is null if there has been none, and is valid once the marker is reached.
  Marker marker;
  std::shared_ptr<std::chrono::steady_clock::time_point> time;

  // Set in place of those if the latest record was captured.
  std::shared_ptr<Capture> capture;
  std::vector<CUgraphNode> frontier;
};

// Queues a record on a stream that is not capturing.
[[nodiscard]] CUresult record(Event& event, const std::shared_ptr<Stream>& stream);

}  // namespace tiller::emulator::driver
