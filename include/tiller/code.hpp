// The classes of failure. Each has the value of the C constant with the same name; docs/errors.md says when each
// arises and what to do.
#pragma once

#include <cstdint>

namespace tiller {

// Later releases may add negative values, so give a switch a default.
enum class Code : int32_t {
  kIncomplete = 1,            // The caller's buffer was too small. Only the C API returns it.
  kSuccess = 0,               // Never the code of an Error.
  kNotSupported = -1,         // The feature is missing from this driver, device or toolkit.
  kCorruptedData = -2,        // A module cannot be loaded: missing, unreadable or damaged.
  kNameNotFound = -3,         // No kernel, graph or global has that name.
  kInvalidArgument = -4,      // Wrong type, shape or use; a stale handle; a surplus argument.
  kArgumentNull = -5,         // A required argument is null, or an object is empty.
  kArgumentOutOfRange = -6,   // A value or enum lies outside its range, or past a stated limit.
  kArgumentNotFound = -7,     // A kernel or graph was given too few arguments.
  kInvalidInterop = -8,       // The object does not allow that import or export.
  kInvalidState = -9,         // Not allowed now: in a callback, during a capture, after fork.
  kIncompatibleModule = -10,  // A sound module with a newer format, or no code for this device.
  kOutOfMemory = -11,         // Host or device.
  kUnavailable = -100,        // No driver, no device or no NVRTC.
  kCompilationFailed = -101,  // The source did not compile.
  kKernelCheckFailed = -102,  // A check in a kernel failed; the device is still usable.
  kDeviceLost = -103,         // A sticky fault; restart the process.
  kIo = -104,                 // A file other than a module to load could not be read or written.
  kUnknown = -105,            // Any other native failure; see its native code.
  kTimedOut = -106,           // The deadline passed; the work is still pending.
};

// The C name, such as "TI_ERROR_OUT_OF_MEMORY", or null for a value that this release does not know.
const char* code_name(Code code);

}  // namespace tiller
