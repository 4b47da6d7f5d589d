// Whole-file reading and writing. Failures are kIo, in the domain "errno", and name the path.
#pragma once

#include <cerrno>
#include <cstddef>
#include <span>
#include <string_view>

#include "core/intercept.hpp"
#include "core/string.hpp"

namespace tiller::detail {

// Makes a system call that returns -1 on failure: retries it after a signal, and lets tiller::testing fail it.
template <class Call>
auto file_call(const char* name, const Call& call) -> decltype(call()) {
  if (const int injected = intercept(FaultPoint::kFile, name)) {
    errno = injected;
    return -1;
  }
  for (;;) {
    const auto result = call();
    if (result != -1 || errno != EINTR) return result;
  }
}

// Reads a file or a pipe to its end. Past `limit` bytes it fails with kArgumentOutOfRange. The bytes are aligned as
// malloc's are.
[[nodiscard]] Result<String> read_file(std::string_view path, size_t limit);

enum class Durability { kSynced, kUnsynced };

// Writes "PATH.PID-N.tmp" and renames it, so that readers see all of the old contents or all of the new. Only kSynced
// keeps that promise across a power cut.
[[nodiscard]] Result<void> write_file(std::string_view path, std::span<const std::byte> bytes, Durability durability);

}  // namespace tiller::detail
