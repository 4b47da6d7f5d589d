#include "emulator/driver/launch.hpp"

#include <cstring>

#include "emulator/driver/function.hpp"
#include "emulator/driver/library.hpp"
#include "emulator/driver/output.hpp"
#include "emulator/driver/stream.hpp"

namespace tiller::emulator::driver {
namespace {

std::string text_of(const Dim3& size) { return concat("(", size.x, ",", size.y, ",", size.z, ")"); }

// The limits for y and z are the attributes that follow the one for x.
CUresult check_dimensions(const char* what, const Dim3& size, CUdevice_attribute x_limit) {
  const auto limit = [&](int axis) {
    return static_cast<uint32_t>(attribute(static_cast<CUdevice_attribute>(x_limit + axis)));
  };
  const Dim3 most = {limit(0), limit(1), limit(2)};
  REQUIRE(size.x != 0 && size.y != 0 && size.z != 0, "The ", what, " is ", text_of(size), ", and no size may be 0");
  REQUIRE(size.x <= most.x && size.y <= most.y && size.z <= most.z, "The ", what, " is ", text_of(size),
          ", past the limit of ", text_of(most));
  return CUDA_SUCCESS;
}

CUresult check_shape(const KernelRun& run, const Function& function) {
  const Kernel& kernel = *function.kernel;
  TRY(check_dimensions("grid", run.grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X));
  TRY(check_dimensions("block", run.block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X));
  REQUIRE(run.block.count() <= max_block_threads(kernel), "The block has ", run.block.count(),
          " threads, past the kernel's limit of ", max_block_threads(kernel));
  REQUIRE(kernel.required_block.x == 0 || run.block == kernel.required_block, "The block is ", text_of(run.block),
          ", and the kernel requires ", text_of(kernel.required_block));
  const uint64_t most_shared = max_dynamic_shared_bytes(kernel, *function.settings);
  REQUIRE(run.shared_bytes <= most_shared, "The launch asks for ", run.shared_bytes,
          " bytes of dynamic shared memory, past the kernel's limit of ", most_shared);
  if (!run.cooperative) return CUDA_SUCCESS;

  TRY(require_feature(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, "cooperative launch"));
  const uint64_t resident = resident_blocks(function, run.block.count(), run.shared_bytes) *
                            attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  if (run.grid.count() <= resident) return CUDA_SUCCESS;
  return fail(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "The grid has ", run.grid.count(),
              " blocks, and the device holds ", resident, " at once");
}

CUresult copy_packed(std::vector<std::byte>& parameters, void** extra) {
  const void* buffer = nullptr;
  const size_t* size = nullptr;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    REQUIRE(extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER || extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE,
            "The extra options have an unknown key");
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size = static_cast<const size_t*>(extra[1]);
  }
  if (parameters.empty() && (size == nullptr || *size == 0)) return CUDA_SUCCESS;
  REQUIRE(buffer != nullptr && size != nullptr, "Packed arguments need both a buffer and its size");
  if (*size > parameters.size()) {
    return fail(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "The packed arguments are ", *size, " bytes, and the kernel takes ",
                parameters.size(), ". Leave out any padding after the last one");
  }
  std::memcpy(parameters.data(), buffer, *size);
  return CUDA_SUCCESS;
}

CUresult copy_arguments(KernelRun* run, void** arguments, void** extra) {
  REQUIRE(arguments == nullptr || extra == nullptr, "The arguments are given both as pointers and packed");
  run->parameters.resize(run->kernel->parameter_bytes);
  if (extra != nullptr) return copy_packed(run->parameters, extra);
  const std::vector<Parameter>& parameters = run->kernel->parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    REQUIRE(arguments != nullptr && arguments[i] != nullptr, "Argument ", i, " of ", demangle(run->kernel->name),
            " is missing");
    std::memcpy(run->parameters.data() + parameters[i].offset, arguments[i], parameters[i].size);
  }
  return CUDA_SUCCESS;
}

// Kernels that use their cluster are refused, so the shape has no effect beyond this.
CUresult check_cluster(const Dim3& cluster, const Dim3& grid) {
  constexpr uint32_t kMostBlocks = 8;
  TRY(require_feature(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, "clusters"));
  const auto divides = [](uint32_t part, uint32_t whole) { return part - 1 < kMostBlocks && whole % part == 0; };
  const bool whole = divides(cluster.x, grid.x) && divides(cluster.y, grid.y) && divides(cluster.z, grid.z);
  if (whole && cluster.count() <= kMostBlocks) return CUDA_SUCCESS;
  return fail(CUDA_ERROR_INVALID_CLUSTER_SIZE, "The cluster is ", text_of(cluster), ". It must divide the grid, ",
              text_of(grid), ", and have at most ", kMostBlocks, " blocks");
}

CUresult apply(const CUlaunchAttribute& option, const CUlaunchConfig& config, bool* cooperative) {
  if (option.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) *cooperative = option.value.cooperative != 0;
  if (option.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
    const auto& [x, y, z] = option.value.clusterDim;
    return check_cluster({x, y, z}, {config.gridDimX, config.gridDimY, config.gridDimZ});
  }
  // Up to the memory synchronisation domain, the rest are hints, except for the event.
  if (option.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT || option.id > CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN) {
    return fail(CUDA_ERROR_NOT_SUPPORTED, "The emulator has no launch attribute ", static_cast<int>(option.id));
  }
  return CUDA_SUCCESS;
}

CUresult launch(CUfunction function, const CUlaunchConfig& config, bool cooperative, void** arguments, void** extra) {
  FIND(stream, find_stream(config.hStream));
  KernelRun run;
  run.grid = {config.gridDimX, config.gridDimY, config.gridDimZ};
  run.block = {config.blockDimX, config.blockDimY, config.blockDimZ};
  run.shared_bytes = config.sharedMemBytes;
  run.cooperative = cooperative;
  TRY(bind_kernel(&run, function, stream->context, arguments, extra));
  if (run.context != stream->context) {
    return fail(CUDA_ERROR_INVALID_HANDLE, "The function and the stream belong to different contexts");
  }
  flush_output();
  return submit(stream, std::move(run));
}

}  // namespace

CUresult bind_kernel(KernelRun* run, CUfunction handle, const std::shared_ptr<Context>& context, void** arguments,
                     void** extra) {
  FIND(function, find_function(handle, context));
  if (!function->kernel->refusal.empty()) return fail(CUDA_ERROR_NOT_SUPPORTED, function->kernel->refusal);
  run->function = handle;
  run->kernel = function->kernel;
  run->context = function->context;
  TRY(check_shape(*run, *function));
  return copy_arguments(run, arguments, extra);
}

API cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** arguments,
                   void** extra) {
  ENTER();
  return launch(function, {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, nullptr, 0}, false,
                arguments, extra);
}

API cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                              unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream,
                              void** arguments) {
  ENTER();
  return launch(function, {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, nullptr, 0}, true,
                arguments, nullptr);
}

API cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
  ENTER();
  REQUIRE_POINTER(config);
  if (config->numAttrs != 0) REQUIRE_POINTER(config->attrs);
  bool cooperative = false;
  for (unsigned i = 0; i < config->numAttrs; ++i) TRY(apply(config->attrs[i], *config, &cooperative));
  return launch(function, *config, cooperative, arguments, extra);
}

}  // namespace tiller::emulator::driver
