// Finds the stream that a handle means.
#pragma once

#include "emulator/driver/queue.hpp"

namespace tiller::emulator::driver {

// A stream whose context is usable. Null, CU_STREAM_LEGACY and CU_STREAM_PER_THREAD mean the current context's.
Found<Stream> find_stream(CUstream handle);

// Waits for the stream's work, and notices a fault.
[[nodiscard]] CUresult synchronise(const std::shared_ptr<Stream>& stream);

}  // namespace tiller::emulator::driver
