#include "gpu.h"

#include <dlfcn.h>

/* Adds the graph "iterate", which runs saxpy(a, x, y, n) three times and then saxpy(a, y, x, n). */
static TiError add_graph(TiModule module, TiModule* with_graph) {
  const TiGraphExtent cover = {"n", TI_ALL_AXES, 0};
  TiGraphStep step = {.kernel = "saxpy", .cover = &cover, .argument_count = 4, .cover_count = 1};
  TiGraphBuilder builder;
  *with_graph = TI_NULL_HANDLE;
  TiError code = ti_graph_builder_create(module, "iterate", &builder);
  step.arguments = (const char*[]){"a", "x", "y", "n"};
  if (code == 0) code = ti_graph_builder_begin_repeat(builder, 3);
  if (code == 0) code = ti_graph_builder_add_step(builder, &step);
  if (code == 0) code = ti_graph_builder_end_repeat(builder);
  step.arguments = (const char*[]){"a", "y", "x", "n"};
  step.shape = &(TiLaunchShape){.block = {32}};
  if (code == 0) code = ti_graph_builder_add_step(builder, &step);
  if (code == 0) code = ti_graph_builder_finish(builder, with_graph);
  OK(ti_graph_builder_destroy(builder));
  return code;
}

const Gpu* gpu(void) {
  static Gpu shared;
  TiDeviceInfo info = {0};
  TiModule plain;
  if (shared.runtime != TI_NULL_HANDLE) return &shared;

  ti_set_last_error(TI_ERROR_SUCCESS, NULL);
  shared.runtime = make_runtime();
  ti_runtime_get_device(shared.runtime, 0, &shared.device);
  ti_device_get_info(shared.device, &info);
  shared.target = info.target;
  const TiCompileOptions options = {
      .path = path_in_root("data/capi/kernels.cu"), .targets = &shared.target, .target_count = 1};
  ti_module_compile(shared.runtime, &options, &plain);
  add_graph(plain, &shared.module);
  ti_module_destroy(plain);
  ti_device_load(shared.device, shared.module, &shared.loaded);
  ti_loaded_module_get_kernel(shared.loaded, "saxpy", &shared.saxpy);
  ti_stream_create(shared.device, NULL, &shared.stream);
  if (ti_get_first_error(NULL, NULL) != TI_ERROR_SUCCESS) {
    printf("could not set the device up: %s\n", first_report());
    exit(1);
  }
  return &shared;
}

TiKernel kernel_named(const char* name) {
  TiKernel kernel;
  OK(ti_loaded_module_get_kernel(gpu()->loaded, name, &kernel));
  return kernel;
}

TiStream make_stream(void) {
  TiStream stream;
  OK(ti_stream_create(gpu()->device, NULL, &stream));
  return stream;
}

TiBuffer upload_floats(const float* values, uint64_t count) {
  TiBuffer buffer;
  OK(ti_stream_upload_new(gpu()->stream, TI_TYPE_F32, values, count, TI_FOREVER, &buffer));
  return buffer;
}

TiError launch_saxpy(TiStream stream, float a, TiBuffer x, TiBuffer y, int32_t count) {
  const TiLaunchShape shape = ti_shape_cover(count, 1, 1);
  const TiArgument arguments[] = {ti_argument_f32(a), ti_argument_buffer(x), ti_argument_buffer(y),
                                  ti_argument_i32(count)};
  return ti_kernel_launch(gpu()->saxpy, stream, &shape, arguments, COUNT(arguments));
}

void check_floats(const TiView* view, const float* expected, uint64_t count, const char* file, int line) {
  float* actual = calloc(count, sizeof *actual);
  const TiError code = ti_stream_download_view(gpu()->stream, view, TI_TYPE_F32, actual, count, TI_FOREVER);
  check_code(code, TI_ERROR_SUCCESS, "", "the download", file, line);
  for (uint64_t i = 0; i < count; ++i) {
    char what[80];
    snprintf(what, sizeof what, "element %d is %g, not %g", (int)i, actual[i], expected[i]);
    check_that(actual[i] == expected[i], what, file, line);
  }
  free(actual);
}

TiView whole(TiBuffer buffer) {
  TiView view;
  OK(ti_buffer_view(buffer, (const int64_t[]){-1}, 1, &view));
  return view;
}

/* It gives up in the end, so that a failing test cannot hang. */
static void wait_at(void* gate) { sem_timedwait(gate, &(struct timespec){.tv_sec = time(NULL) + 20}); }

void hold(TiStream stream, sem_t* gate) {
  sem_init(gate, 0, 0);
  OK(ti_stream_add_callback(stream, wait_at, gate, NULL));
}

void (*driver_function(const char* name))(void) {
  TiLibraryInfo info = {0};
  void (*function)(void);
  OK(ti_runtime_get_driver(gpu()->runtime, &info));
  *(void**)&function = dlsym(dlopen(info.path, RTLD_NOW), name);
  if (function == NULL) abort();
  return function;
}

long live_driver_objects(void) {
  return on_emulator() ? ((long (*)(const char*))driver_function("tiller_emulator_live"))(NULL) : 0;
}
