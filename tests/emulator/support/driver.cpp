#include "emulator/support/driver.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <mutex>
#include <ostream>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include "support/paths.hpp"

std::ostream& operator<<(std::ostream& out, CUresult result) {
  const char* name = nullptr;
  if (CU(cuGetErrorName)(result, &name) != CUDA_SUCCESS) name = "an unknown code";
  return out << name << " (" << static_cast<int>(result) << ")";
}

namespace tiller::test {
namespace {

void* open_driver() {
  const std::string path =
      on_emulator() ? (root() / "lib/libtiller_emulator.so").string() : std::getenv("TILLER_DRIVER");
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(std::string("cannot open the driver: ") + dlerror());
  return library;
}

}  // namespace

bool on_emulator() {
  const char* name = std::getenv("TILLER_DRIVER");
  return name == nullptr || *name == '\0' || std::string_view(name) == "emulator";
}

void* find_driver_symbol(const char* name) {
  static void* const library = open_driver();
  return dlsym(library, name);
}

void* driver_symbol(const char* name) {
  void* symbol = find_driver_symbol(name);
  if (symbol == nullptr) throw std::runtime_error(std::string("the driver has no ") + name);
  return symbol;
}

void must(CUresult result, const char* file, int line) {
  if (result == CUDA_SUCCESS) return;
  std::ostringstream message;
  message << file << ":" << line << ": " << result << "\n" << driver_log();
  throw std::runtime_error(message.str());
}

CUcontext use_device(int ordinal) {
  must(CU(cuInit)(0));
  CUcontext context = nullptr;
  must(CU(cuDevicePrimaryCtxRetain)(&context, ordinal));
  must(CU(cuCtxSetCurrent)(context));
  return context;
}

int device_attribute(CUdevice_attribute attribute, int ordinal) {
  must(CU(cuInit)(0));
  int value = 0;
  must(CU(cuDeviceGetAttribute)(&value, attribute, ordinal));
  return value;
}

std::string driver_log() {
  // Declared here because cuda.h has it only from 12.9.
  using Dump = CUresult (*)(unsigned* iterator, char* buffer, size_t* size, unsigned flags);
  constexpr size_t kLargestLog = 25'600;
  static std::mutex mutex;
  static unsigned position = 0;

  const auto dump = reinterpret_cast<Dump>(find_driver_symbol("cuLogsDumpToMemory"));
  std::string text(2 * kLargestLog, '\0');  // NVIDIA's driver can write past the size that it is given.
  size_t size = kLargestLog;
  const std::lock_guard lock(mutex);
  if (dump == nullptr || dump(&position, text.data(), &size, 0) != CUDA_SUCCESS) return {};
  text.resize(size);
  return text;
}

}  // namespace tiller::test
