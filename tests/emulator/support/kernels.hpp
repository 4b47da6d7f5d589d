// Compiles CUDA source and runs its kernels on the driver under test.
//
//   const Module module(R"(extern "C" __global__ void twice(int* x) { x[threadIdx.x] *= 2; })");
//   DeviceArray<int> x{1, 2, 3};
//   ASSERT_EQ(module.run("twice", {.block = {3}}, x), CUDA_SUCCESS) << driver_log();
//   EXPECT_THAT(x.read(), ElementsAre(2, 4, 6));
//
// Modules and arrays live in the current context, or in device 0's primary context if there is none.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "emulator/support/driver.hpp"

namespace tiller::test {

// Source is compiled as "test.cu", for compute_75 unless an option says otherwise, as C++17, with line information
// and the toolkit's headers. Throws with the log if it does not compile.
std::string compile_ptx(const std::string& source, const std::vector<std::string>& options = {});
std::string compile_cubin(const std::string& source, int architecture);

// PTX text, as opposed to CUDA source.
struct Ptx {
  std::string text;
};

struct LoadResult {
  CUresult code = CUDA_SUCCESS;
  std::string log;  // The JIT's error log.
};

// Loads an image and unloads it again, for tests of what the driver refuses.
LoadResult try_load(const std::string& image);

struct Dim {
  unsigned x = 1, y = 1, z = 1;
};

struct Shape {
  Dim grid = {};
  Dim block = {};
  unsigned shared = 0;
  CUstream stream = nullptr;
  bool cooperative = false;
};

// Device memory of no particular type, zeroed.
class DeviceMemory {
 public:
  explicit DeviceMemory(size_t bytes);
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory();

  const CUdeviceptr& address() const { return address_; }

 protected:
  void copy_in(const void* data, size_t bytes);
  void copy_out(void* data, size_t bytes) const;

 private:
  CUdeviceptr address_ = 0;
};

// As with std::vector, DeviceArray<int>(3) is three zeros and DeviceArray<int>{3} is one three.
template <class T>
class DeviceArray : public DeviceMemory {
 public:
  explicit DeviceArray(size_t size) : DeviceMemory(size * sizeof(T)), size_(size) {}
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) { copy_in(values.data(), bytes()); }
  DeviceArray(std::initializer_list<T> values) : DeviceArray(std::vector<T>(values)) {}

  size_t size() const { return size_; }
  size_t bytes() const { return size_ * sizeof(T); }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    copy_out(values.data(), bytes());
    return values;
  }

 private:
  size_t size_;
};

// Where the driver finds a kernel's argument: an array passes its address, and anything else its own bytes.
template <class T>
void* argument(const T& value) {
  return const_cast<T*>(&value);
}
template <class T>
void* argument(const DeviceArray<T>& array) {
  return argument(array.address());
}

CUresult launch_with(CUfunction function, const Shape& shape, void** arguments);

// Queues a kernel and does not wait.
template <class... Args>
CUresult launch(CUfunction function, const Shape& shape, const Args&... args) {
  void* arguments[] = {argument(args)..., nullptr};
  return launch_with(function, shape, arguments);
}

// Launches a kernel and waits. Gives the code of whichever failed.
template <class... Args>
CUresult run(CUfunction function, const Shape& shape, const Args&... args) {
  const CUresult launched = launch(function, shape, args...);
  return launched != CUDA_SUCCESS ? launched : CU(cuStreamSynchronize)(shape.stream);
}

class Module {
 public:
  explicit Module(const std::string& source, const std::vector<std::string>& options = {});
  explicit Module(const Ptx& ptx);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module();

  CUmodule handle() const { return module_; }
  CUfunction kernel(const std::string& name) const;

  // Finds a kernel, launches it and waits. Gives the code of whichever failed.
  template <class... Args>
  CUresult run(const std::string& name, const Shape& shape, const Args&... args) const {
    CUfunction function = nullptr;
    const CUresult found = CU(cuModuleGetFunction)(&function, module_, name.c_str());
    return found != CUDA_SUCCESS ? found : test::run(function, shape, args...);
  }

 private:
  CUmodule module_ = nullptr;
};

// A toolkit that was installed in parts may lack a library's headers.
bool toolkit_has(const std::string& header);

}  // namespace tiller::test
