#include "core/status_tables.hpp"

namespace tiller {
namespace {

constexpr StatusInfo row(Code code, const char* name, const char* description, const char* hint) {
  return {"tiller", static_cast<int32_t>(code), code, name, description, hint};
}

constexpr StatusInfo kStatuses[] = {
    row(Code::kIncomplete, "TI_ERROR_INCOMPLETE", "the caller's buffer was too small",
        "call again with a buffer of the size that was returned"),
    row(Code::kSuccess, "TI_ERROR_SUCCESS", "no error", nullptr),
    row(Code::kNotSupported, "TI_ERROR_NOT_SUPPORTED", "this driver, device or toolkit lacks the feature",
        "update the driver or the toolkit, or take a path that does without it"),
    row(Code::kCorruptedData, "TI_ERROR_CORRUPTED_DATA", "a module is missing, unreadable or damaged",
        "check the path, then copy or build the module again"),
    row(Code::kNameNotFound, "TI_ERROR_NAME_NOT_FOUND", "no kernel, graph or global has that name",
        "`tiller inspect` lists a module's names; a template must be named when it is compiled"),
    row(Code::kInvalidArgument, "TI_ERROR_INVALID_ARGUMENT", "an argument has the wrong type, shape or use",
        "correct the call; nothing was changed"),
    row(Code::kArgumentNull, "TI_ERROR_ARGUMENT_NULL", "a required argument is null",
        "look for an earlier failure that left it null"),
    row(Code::kArgumentOutOfRange, "TI_ERROR_ARGUMENT_OUT_OF_RANGE", "a value lies outside its range",
        "keep within the limit that the message gives"),
    row(Code::kArgumentNotFound, "TI_ERROR_ARGUMENT_NOT_FOUND", "a kernel or graph was given too few arguments",
        "pass every argument except tiller::Checks"),
    row(Code::kInvalidInterop, "TI_ERROR_INVALID_INTEROP", "the object does not allow that import or export",
        "copy the data in place of sharing it"),
    row(Code::kInvalidState, "TI_ERROR_INVALID_STATE", "the call is not allowed now",
        "move it out of the callback, the capture or the forked child"),
    row(Code::kIncompatibleModule, "TI_ERROR_INCOMPATIBLE_MODULE", "the module does not fit this device or release",
        "build it again for this device's architecture and driver"),
    row(Code::kOutOfMemory, "TI_ERROR_OUT_OF_MEMORY", "out of memory", "free something, or ask for less"),
    row(Code::kUnavailable, "TI_ERROR_UNAVAILABLE", "there is no driver, no device or no NVRTC", "run `tiller doctor`"),
    row(Code::kCompilationFailed, "TI_ERROR_COMPILATION_FAILED", "the source did not compile",
        "`tiller check` shows every diagnostic"),
    row(Code::kKernelCheckFailed, "TI_ERROR_KERNEL_CHECK_FAILED", "a check in a kernel failed",
        "discard that kernel's output; the device is still usable"),
    row(Code::kDeviceLost, "TI_ERROR_DEVICE_LOST", "a fault has ruined the CUDA context", "restart the process"),
    row(Code::kIo, "TI_ERROR_IO", "a file could not be read or written", "check the path, its rights and free space"),
    row(Code::kUnknown, "TI_ERROR_UNKNOWN", "a failure that fits no other class", "look up its native code"),
    row(Code::kTimedOut, "TI_ERROR_TIMED_OUT", "the deadline passed",
        "the work is still pending; wait again, or go on without its result"),
};

}  // namespace

std::span<const StatusInfo> detail::tiller_statuses() { return kStatuses; }

StatusInfo detail::describe_tiller(int32_t code) {
  for (const StatusInfo& status : kStatuses) {
    if (status.native == code) return status;
  }
  return row(static_cast<Code>(code), nullptr, nullptr, nullptr);
}

const char* code_name(Code code) { return detail::describe_tiller(static_cast<int32_t>(code)).name; }

}  // namespace tiller
