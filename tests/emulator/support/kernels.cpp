#include "emulator/support/kernels.hpp"

#include <nvrtc.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

namespace tiller::test {
namespace {

using Program = std::unique_ptr<_nvrtcProgram, decltype([](nvrtcProgram program) { nvrtcDestroyProgram(&program); })>;

std::string toolkit_headers() {
  // A bundle of tests runs on machines other than the one that built it.
  const std::string configured = TILLER_CUDA_INCLUDE_DIR;
  return access((configured + "/cuda.h").c_str(), R_OK) == 0 ? configured : "/usr/local/cuda/include";
}

bool nvrtc_has_cache() {
  int major = 0;
  int minor = 0;
  nvrtcVersion(&major, &minor);
  return major * 100 + minor >= 1209;
}

std::string output(const Program& program, nvrtcResult (*get_size)(nvrtcProgram, size_t*),
                   nvrtcResult (*get)(nvrtcProgram, char*)) {
  size_t size = 0;
  get_size(program.get(), &size);
  std::string bytes(size, '\0');
  get(program.get(), bytes.data());
  return bytes;
}

Program compile(const std::string& source, std::vector<std::string> options) {
  const auto lacks = [&](const char* prefix) {
    return std::ranges::none_of(options, [&](const std::string& option) { return option.starts_with(prefix); });
  };
  if (lacks("-arch")) options.emplace_back("-arch=compute_75");
  if (lacks("-std")) options.emplace_back("-std=c++17");
  if (lacks("-G")) options.emplace_back("-lineinfo");
  if (nvrtc_has_cache()) options.emplace_back("--no-cache");  // The cache would initialise the machine's own driver.
  options.push_back("-I" + toolkit_headers());
  options.push_back("-I" + toolkit_headers() + "/cccl");

  std::vector<const char*> pointers(options.size());
  std::ranges::transform(options, pointers.begin(), [](const std::string& option) { return option.c_str(); });
  nvrtcProgram created = nullptr;
  nvrtcCreateProgram(&created, source.c_str(), "test.cu", 0, nullptr, nullptr);
  Program program(created);
  if (nvrtcCompileProgram(created, static_cast<int>(pointers.size()), pointers.data()) != NVRTC_SUCCESS) {
    throw std::runtime_error(output(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  }
  return program;
}

void need_context() {
  CUcontext current = nullptr;
  if (CU(cuCtxGetCurrent)(&current) != CUDA_SUCCESS || current == nullptr) use_device();
}

LoadResult load(const std::string& image, CUmodule* module) {
  need_context();
  std::array<char, 8192> log{};
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log.data(), reinterpret_cast<void*>(log.size())};
  const CUresult code = CU(cuModuleLoadDataEx)(module, image.c_str(), 2, options, values);
  return {code, log.data()};
}

}  // namespace

bool toolkit_has(const std::string& header) { return access((toolkit_headers() + "/" + header).c_str(), R_OK) == 0; }

std::string compile_ptx(const std::string& source, const std::vector<std::string>& options) {
  std::string ptx = output(compile(source, options), nvrtcGetPTXSize, nvrtcGetPTX);
  ptx.pop_back();  // The size counts the NUL.
  return ptx;
}

std::string compile_cubin(const std::string& source, int architecture) {
  return output(compile(source, {"-arch=sm_" + std::to_string(architecture)}), nvrtcGetCUBINSize, nvrtcGetCUBIN);
}

LoadResult try_load(const std::string& image) {
  CUmodule module = nullptr;
  LoadResult result = load(image, &module);
  if (result.code == CUDA_SUCCESS) must(CU(cuModuleUnload)(module));
  return result;
}

DeviceMemory::DeviceMemory(size_t bytes) {
  need_context();
  must(CU(cuMemAlloc)(&address_, bytes));
  must(CU(cuMemsetD8)(address_, 0, bytes));
  must(CU(cuStreamSynchronize)(nullptr));  // Non-blocking streams would not wait for the fill.
}

DeviceMemory::~DeviceMemory() { CU(cuMemFree)(address_); }

void DeviceMemory::copy_in(const void* data, size_t bytes) {
  must(CU(cuMemcpyHtoD)(address_, data, bytes));
  must(CU(cuStreamSynchronize)(nullptr));  // A copy from pageable memory returns once it is staged.
}

void DeviceMemory::copy_out(void* data, size_t bytes) const { must(CU(cuMemcpyDtoH)(data, address_, bytes)); }

CUresult launch_with(CUfunction function, const Shape& shape, void** arguments) {
  const auto& [grid, block, shared, stream, cooperative] = shape;
  if (cooperative) {
    return CU(cuLaunchCooperativeKernel)(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, stream,
                                         arguments);
  }
  return CU(cuLaunchKernel)(function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, stream, arguments,
                            nullptr);
}

Module::Module(const std::string& source, const std::vector<std::string>& options)
    : Module(Ptx{compile_ptx(source, options)}) {}

Module::Module(const Ptx& ptx) {
  const LoadResult result = load(ptx.text, &module_);
  if (result.code != CUDA_SUCCESS) {
    throw std::runtime_error("the module did not load (" + std::to_string(result.code) + "): " + result.log);
  }
}

Module::~Module() { CU(cuModuleUnload)(module_); }

CUfunction Module::kernel(const std::string& name) const {
  CUfunction function = nullptr;
  must(CU(cuModuleGetFunction)(&function, module_, name.c_str()));
  return function;
}

}  // namespace tiller::test
