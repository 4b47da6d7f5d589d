// Stream capture: recording operations into a graph, and the rules whose violation invalidates it.
#pragma once

#include "emulator/driver/event.hpp"
#include "emulator/driver/operation.hpp"

namespace tiller::emulator::driver {

// These three are for a capturing stream, or an event that was captured.
[[nodiscard]] CUresult capture_operation(Stream& stream, Operation operation);
[[nodiscard]] CUresult capture_record(Event& event, const Stream& stream);
[[nodiscard]] CUresult capture_wait(const std::shared_ptr<Stream>& stream, const Event& event);

// Each of these invalidates the captures that the call would violate.
[[nodiscard]] CUresult check_not_capturing(const Stream& stream);  // For a call that cannot be captured.
[[nodiscard]] CUresult check_legacy_use(const Stream& stream);     // It would wait for a blocking stream that captures.
[[nodiscard]] CUresult check_not_captured(const Event& event);
[[nodiscard]] CUresult check_no_capture_in(const Context& context);
[[nodiscard]] CUresult check_unsafe_call();  // Allocation and its kind, which the capture modes govern.

// For a stream or context that is being destroyed.
void abandon_capture_of(const Stream& stream);
void abandon_captures_of(const Context& context);

}  // namespace tiller::emulator::driver
