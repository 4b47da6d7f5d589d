/* Devices, and the code that is loaded on them. */
#include "gpu.h"

TEST(Device, DescribesItself) {
  TiDeviceInfo info = {.struct_size = sizeof info};
  uint64_t free_bytes;
  OK(ti_device_get_info(gpu()->device, &info));
  CHECK(info.ordinal == 0 && strlen(info.name) > 0 && !info.lost);
  CHECK(info.target.sm >= 50 && info.target.driver_version >= 12000);
  CHECK(info.max_grid[0] == INT32_MAX && info.max_grid[1] == 65535 && info.max_block[2] == 64);
  CHECK(info.max_threads_per_block == 1024 && info.max_shared_bytes_per_block >= 48 << 10);
  CHECK(info.multiprocessors > 0 && info.highest_stream_priority <= 0 && info.mapped_memory == 1);
  CHECK_EQ(info.cluster_launch, info.target.sm >= 90);
  OK(ti_device_get_free_bytes(gpu()->device, &free_bytes));
  CHECK(free_bytes > 0 && free_bytes <= info.total_bytes);
}

TEST(Device, PastTheCountIsOutOfRange) {
  TiDevice device;
  int32_t count;
  OK(ti_runtime_get_device_count(gpu()->runtime, &count));
  FAILS(ti_runtime_get_device(gpu()->runtime, count, &device), ARGUMENT_OUT_OF_RANGE, "in ti_runtime_get_device");
  FAILS(ti_runtime_get_device(gpu()->runtime, -1, &device), ARGUMENT_OUT_OF_RANGE, "-1");
}

TEST(Device, KeepsItsRuntimeAlive) {
  TiRuntime runtime = make_runtime();
  TiDevice device;
  TiHandlerId id;
  int ended = 0;
  OK(ti_diagnostic_handler_attach(runtime, ti_diagnostic_print_to_stderr, &ended, count_call, &id));
  OK(ti_runtime_get_device(runtime, 0, &device));
  OK(ti_runtime_destroy(runtime));
  OK(ti_device_get_runtime(device, &runtime));
  OK(ti_runtime_destroy(runtime));
  CHECK_EQ(ended, 0);
  OK(ti_device_destroy(device));
  CHECK_EQ(ended, 1);
}

static struct CUctx_st* current_context(void) {
  struct CUctx_st* context = NULL;
  CHECK_EQ(((int (*)(struct CUctx_st**))driver_function("cuCtxGetCurrent"))(&context), 0);
  return context;
}

static void* destroy_the_guard(void* guard) {
  FAILS(ti_device_guard_destroy(guard), INVALID_STATE, "the thread that made it");
  return NULL;
}

TEST(DeviceGuard, MakesTheDeviceCurrentUntilItIsDestroyedInOrderOnItsThread) {
  struct CUctx_st* const before = current_context();
  struct CUctx_st* native;
  TiDeviceGuard outer;
  TiDeviceGuard inner;
  OK(ti_device_get_native(gpu()->device, &native));
  OK(ti_device_make_current(gpu()->device, &outer));
  OK(ti_device_make_current(gpu()->device, &inner));
  CHECK(native != NULL && current_context() == native);

  FAILS(ti_device_guard_destroy(outer), INVALID_STATE, "in ti_device_guard_destroy");
  on_another_thread(destroy_the_guard, inner);
  OK(ti_device_guard_destroy(inner));
  CHECK(current_context() == native);
  OK(ti_device_guard_destroy(outer));
  CHECK(current_context() == before);
  FAILS(ti_device_guard_destroy(outer), INVALID_ARGUMENT, "stale TiDeviceGuard");
  OK(ti_device_guard_destroy(TI_NULL_HANDLE));
}

TEST(LoadedModule, SaysWhatWasLoaded) {
  TiModuleInfo original = {0};
  TiModuleInfo again = {0};
  TiImageInfo image = {0};
  TiModule module;
  struct CUmod_st* native;
  OK(ti_loaded_module_get_module(gpu()->loaded, &module));
  OK(ti_module_get_info(module, &again));
  OK(ti_module_get_info(gpu()->module, &original));
  CHECK(again.bytes == original.bytes);
  OK(ti_module_destroy(module));
  OK(ti_loaded_module_get_image(gpu()->loaded, &image));
  CHECK_EQ(image.kind, on_emulator() ? TI_IMAGE_KIND_PTX : TI_IMAGE_KIND_CUBIN);
  OK(ti_loaded_module_get_native(gpu()->loaded, &native));
  CHECK(native != NULL);
}

TEST(LoadedModule, SuggestsTheNearestName) {
  TiKernel kernel;
  TiGraph graph;
  TiBuffer buffer;
  FAILS(ti_loaded_module_get_kernel(gpu()->loaded, "saxpi", &kernel), NAME_NOT_FOUND, "saxpy");
  FAILS(ti_loaded_module_get_graph(gpu()->loaded, "iterat", &graph), NAME_NOT_FOUND, "iterate");
  FAILS(ti_loaded_module_get_global(gpu()->loaded, "tabel", TI_TYPE_F32, &buffer), NAME_NOT_FOUND, "table");
  FAILS(ti_loaded_module_get_kernel(gpu()->loaded, NULL, &kernel), ARGUMENT_NULL, "`name` is null");
}

TEST(LoadedModule, WithNoCodeForTheDeviceIsIncompatible) {
  static const char ptx[] = ".version 8.0\n.target sm_900\n.address_size 64\n.visible .entry k() { ret; }\n";
  TiModule module;
  TiLoadedModule loaded;
  OK(ti_module_from_image(ptx, sizeof ptx, &module));
  FAILS(ti_device_load(gpu()->device, module, &loaded), INCOMPATIBLE_MODULE, "in ti_device_load");
  OK(ti_module_destroy(module));
  FAILS(ti_device_load(gpu()->device, module, &loaded), INVALID_ARGUMENT, "`module` is a stale TiModule");
}

TEST(LoadedModule, StaysLoadedForItsKernelsAndGlobals) {
  TiLoadedModule loaded;
  TiKernel kernel;
  TiBuffer table;
  OK(ti_device_load(gpu()->device, gpu()->module, &loaded));
  OK(ti_loaded_module_get_kernel(loaded, "double_table", &kernel));
  FAILS(ti_loaded_module_get_global(loaded, "table", TI_TYPE_STRUCT(3), &table), INVALID_ARGUMENT, "16");
  OK(ti_loaded_module_get_global(loaded, "table", TI_TYPE_F32, &table));
  OK(ti_loaded_module_destroy(loaded));
  OK(ti_kernel_launch(kernel, gpu()->stream, &(TiLaunchShape){.grid = {1}, .block = {4}}, NULL, 0));
  OK(ti_kernel_destroy(kernel));
  CHECK_BUFFER(table, 2, 4, 6, 8);
  OK(ti_buffer_destroy(table));
}

TEST(Kernel, DescribesItself) {
  const TiKernel kernel = gpu()->saxpy;
  TiKernelInfo info = {0};
  TiSignatureInfo signature = {0};
  TiParameterInfo parameter = {0};
  struct CUfunc_st* native;
  int32_t small;
  int32_t large;
  OK(ti_kernel_get_info(kernel, &info));
  CHECK(info.max_threads_per_block == 1024 && info.registers_per_thread > 0);
  CHECK(info.static_shared_bytes == 0 && info.max_dynamic_shared_bytes >= 48 << 10);
  OK(ti_kernel_get_signature(kernel, &signature));
  CHECK_TEXT(signature.name, "saxpy");
  OK(ti_kernel_get_parameter(kernel, 3, &parameter));
  CHECK(parameter.kind == TI_PARAMETER_KIND_SCALAR && parameter.type == TI_TYPE_I32);
  FAILS(ti_kernel_get_parameter(kernel, 4, &parameter), ARGUMENT_OUT_OF_RANGE, "no parameter 4");
  OK(ti_kernel_get_native(kernel, &native));
  CHECK(native != NULL);

  OK(ti_kernel_get_occupancy(kernel, 128, 0, &small));
  OK(ti_kernel_get_occupancy(kernel, 1024, 0, &large));
  CHECK(large >= 1 && small > large);
  FAILS(ti_kernel_get_occupancy(kernel, 1025, 0, &small), ARGUMENT_OUT_OF_RANGE, "1025");
}
