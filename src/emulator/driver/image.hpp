// Finds the PTX in what a program hands the driver, and compiles it.
#pragma once

#include <span>
#include <string>

#include "emulator/driver/call.hpp"
#include "emulator/engine/program.hpp"

namespace tiller::emulator::driver {

// The options of a load, of which only the logs and the time mean anything here.
class JitOptions {
 public:
  JitOptions() = default;
  JitOptions(unsigned count, const CUjit_option* options, void** values)
      : count_(count), options_(options), values_(values) {}

  // Checks the options, notes the size of the error log, and reports empty logs. Call it first.
  [[nodiscard]] CUresult begin();

  // Fails the call, with the reason in the JIT's error log as well as the driver's.
  [[nodiscard]] CUresult refuse(CUresult code, std::string_view reason) const;

 private:
  [[nodiscard]] void** value_of(CUjit_option option) const;

  unsigned count_ = 0;
  const CUjit_option* options_ = nullptr;
  void** values_ = nullptr;
  size_t error_capacity_ = 0;
};

// The image is PTX that ends in NUL, a fatbin or a cubin. Images carry no length, so `size` is known only for files.
[[nodiscard]] CUresult extract_ptx(const void* image, size_t size, const JitOptions& jit, std::string* ptx);
inline constexpr size_t kUnknownSize = SIZE_MAX;

[[nodiscard]] CUresult read_file(const char* path, std::string* contents);

// Lets go of the lock meanwhile.
Found<const Program> compile(const std::string& ptx, const JitOptions& jit);

}  // namespace tiller::emulator::driver
