/* Whole scenarios, with each allocation, driver call, NVRTC call and file operation failing in turn. */
#include <dirent.h>
#include <dlpack/dlpack.h>

#include "gpu.h"

/* Makes the call unless the scenario has already failed. */
#define STEP(call) (code = code != TI_ERROR_SUCCESS ? code : (call))
/* Makes the call in any case, and keeps the first failure. */
#define FINALLY(call) (code = first_failure(code, call))

static TiError first_failure(TiError first, TiError second) { return first != TI_ERROR_SUCCESS ? first : second; }

/* The compiler's own tests sweep a real compile's allocations, which is slow. */
static TiBool no_cache;

static TiError compile_save_and_open(void* unused) {
  const TiCompileOptions options = {
      .source = "#include \"one.h\"\nextern \"C\" __global__ void saxpy(float, float*, float* y, int) { *y = ONE; }",
      .kernels = (const char*[]){"saxpy"},
      .targets = &gpu()->target,
      .headers = &(TiHeader){"one.h", "#define ONE 1"},
      .defines = (const char*[]){"UNUSED"},
      .kernel_count = 1,
      .target_count = 1,
      .header_count = 1,
      .define_count = 1,
      .no_cache = no_cache};
  TiModule modules[3] = {0};
  TiError code = TI_ERROR_SUCCESS;
  (void)unused;
  STEP(ti_module_compile(gpu()->runtime, &options, &modules[0]));
  STEP(add_graph(modules[0], &modules[1]));
  STEP(ti_module_save(modules[1], scratch_path("swept.tim")));
  STEP(ti_module_open(scratch_path("swept.tim"), &modules[2]));
  for (int i = 0; i < 3; ++i) FINALLY(ti_module_destroy(modules[i]));
  return code;
}

static int closures_given;
static int closures_deleted;

static void do_nothing(void* unused) { (void)unused; }

static int32_t pass_over(TiDiagnostic diagnostic, void* unused) {
  (void)diagnostic;
  (void)unused;
  return 0;
}

static TiError load_launch_and_share(void* unused) {
  TiRuntime runtime = TI_NULL_HANDLE;
  TiDevice device = TI_NULL_HANDLE;
  TiLoadedModule loaded = TI_NULL_HANDLE;
  TiKernel kernel = TI_NULL_HANDLE;
  TiGraph graphs[2] = {0};
  TiStream stream = TI_NULL_HANDLE;
  TiEvent event = TI_NULL_HANDLE;
  TiBuffer x = TI_NULL_HANDLE;
  TiBuffer y = TI_NULL_HANDLE;
  TiView imported = {0};
  DLManagedTensor* tensor = NULL;
  TiHandlerId id;
  const TiLaunchShape shape = ti_shape_cover(1, 1, 1);
  const TiArgument zero = ti_argument_f32(0);
  const TiArgument even = ti_argument_i32(2);
  float value = 1;
  TiError code = TI_ERROR_SUCCESS;
  (void)unused;

  STEP(ti_runtime_create(NULL, &runtime));
  STEP(ti_diagnostic_handler_attach(runtime, pass_over, &closures_deleted, count_call, &id));
  closures_given += code == TI_ERROR_SUCCESS;
  STEP(ti_runtime_get_device(runtime, 0, &device));
  STEP(ti_device_load(device, gpu()->module, &loaded));
  STEP(ti_loaded_module_get_kernel(loaded, "expect_even", &kernel));
  STEP(ti_loaded_module_get_graph(loaded, "iterate", &graphs[0]));
  STEP(ti_stream_create(device, NULL, &stream));
  STEP(ti_event_create(device, NULL, &event));
  STEP(ti_stream_upload_new(stream, TI_TYPE_F32, &value, 1, TI_FOREVER, &x));
  STEP(ti_device_allocate(device, TI_TYPE_F32, 1, TI_MEMORY_MAPPED, &y));

  STEP(ti_stream_begin_capture(stream));
  if (code == TI_ERROR_SUCCESS) {
    STEP(ti_stream_fill(stream, y, &zero));
    FINALLY(ti_stream_end_capture(stream, &graphs[1]));
  }
  const TiNamedArgument arguments[] = {
      {"a", ti_argument_f32(1)}, {"x", ti_argument_buffer(x)}, {"y", ti_argument_buffer(y)}, {"n", ti_argument_i32(1)}};
  STEP(ti_graph_launch(graphs[1], stream, NULL, 0));
  STEP(ti_graph_launch(graphs[0], stream, arguments, COUNT(arguments)));
  STEP(ti_kernel_launch(kernel, stream, &shape, &even, 1));
  STEP(ti_stream_add_callback(stream, do_nothing, &closures_deleted, count_call));
  closures_given += code == TI_ERROR_SUCCESS;
  STEP(ti_stream_record(stream, event));
  STEP(ti_event_wait(event, TI_FOREVER));

  STEP(ti_view_to_dlpack(&(TiView){x, 0, 1, {1}, {1}}, &tensor));
  STEP(ti_view_from_dlpack(device, tensor, &imported));
  if (code != TI_ERROR_SUCCESS && tensor != NULL) tensor->deleter(tensor);
  STEP(ti_stream_download_view(stream, &imported, TI_TYPE_F32, &value, 1, TI_FOREVER));
  if (code == TI_ERROR_SUCCESS) CHECK(value == 4);

  FINALLY(ti_runtime_destroy(runtime));
  FINALLY(ti_device_destroy(device));
  FINALLY(ti_loaded_module_destroy(loaded));
  FINALLY(ti_kernel_destroy(kernel));
  FINALLY(ti_buffer_destroy(x));
  FINALLY(ti_stream_destroy(stream));
  FINALLY(ti_graph_destroy(graphs[0]));
  FINALLY(ti_graph_destroy(graphs[1]));
  FINALLY(ti_event_destroy(event));
  FINALLY(ti_buffer_destroy(y));
  FINALLY(ti_buffer_destroy(imported.buffer));
  return code;
}

static int open_files(void) {
  DIR* folder = opendir("/proc/self/fd");
  int count = 0;
  while (readdir(folder) != NULL) ++count;
  closedir(folder);
  return count;
}

typedef struct Baseline {
  TiFaultPoint point;
  int64_t allocations;
  long driver_objects;
  int files;
  uint64_t failed_runs;
} Baseline;

static int is_of_the_right_class(TiFaultPoint point, TiError outcome) {
  switch (point) {
    case TI_FAULT_POINT_ALLOCATION: return outcome == TI_ERROR_OUT_OF_MEMORY;
    case TI_FAULT_POINT_FILE: return outcome == TI_ERROR_IO || outcome == TI_ERROR_CORRUPTED_DATA;
    case TI_FAULT_POINT_NVRTC: return outcome == TI_ERROR_UNKNOWN || outcome == TI_ERROR_UNAVAILABLE;
    default: return outcome == TI_ERROR_UNKNOWN || outcome == TI_ERROR_UNAVAILABLE || outcome == TI_ERROR_DEVICE_LOST;
  }
}

static void inspect(uint64_t nth, TiError outcome, void* self) {
  Baseline* baseline = self;
  const int failed_before = case_has_failed();
  char* report = strdup(first_report());
  CHECK(outcome == TI_ERROR_SUCCESS || is_of_the_right_class(baseline->point, outcome));
  CHECK_EQ(ti_get_first_error(NULL, NULL), outcome);
  if (outcome != TI_ERROR_SUCCESS) CHECK_HAS(report, "in ti_");
  baseline->failed_runs += outcome != TI_ERROR_SUCCESS;
  ti_set_last_error(TI_ERROR_SUCCESS, NULL);

  /* A stream that could not be waited for still runs its callback, and frees it then. */
  for (int i = 0; i < 10000 && !failed_before && live_allocations() != baseline->allocations; ++i) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  }
  CHECK_EQ(__atomic_load_n(&closures_deleted, __ATOMIC_SEQ_CST), closures_given);
  CHECK_EQ(live_allocations(), baseline->allocations);
  /* What the driver refuses to free stays with it, and NVIDIA's opens files when it pleases. */
  if (baseline->point != TI_FAULT_POINT_DRIVER) CHECK_EQ(live_driver_objects(), baseline->driver_objects);
  if (on_emulator()) CHECK_EQ(open_files(), baseline->files);
  if (!failed_before && case_has_failed()) printf("with fault %d: %s\n", (int)nth, report);
  free(report);
}

static void sweep(TiError (*scenario)(void*), TiFaultPoint point, TiBool persistent) {
  uint64_t runs = 0;
  gpu();
  no_cache = point == TI_FAULT_POINT_NVRTC;
  OK(scenario(NULL));
  ti_set_last_error(TI_ERROR_SUCCESS, NULL);
  Baseline baseline = {point, live_allocations(), live_driver_objects(), open_files(), 0};
  OK(ti_fault_sweep(&(TiFaultOptions){.point = point, .persistent = persistent}, scenario, inspect, &baseline, &runs));
  printf("%d fault points, of which %d failed the scenario\n", (int)runs, (int)baseline.failed_runs);
  CHECK(baseline.failed_runs > 0);
  OK(scenario(NULL));
}

TEST(Sweep, CompilingSurvivesEachAllocationFailing) { sweep(compile_save_and_open, TI_FAULT_POINT_ALLOCATION, 0); }
TEST(Sweep, CompilingSurvivesMemoryRunningOut) { sweep(compile_save_and_open, TI_FAULT_POINT_ALLOCATION, 1); }
TEST(Sweep, CompilingSurvivesEachNvrtcCallFailing) { sweep(compile_save_and_open, TI_FAULT_POINT_NVRTC, 0); }
TEST(Sweep, CompilingSurvivesEachFileOperationFailing) { sweep(compile_save_and_open, TI_FAULT_POINT_FILE, 0); }
TEST(Sweep, LaunchingSurvivesEachAllocationFailing) { sweep(load_launch_and_share, TI_FAULT_POINT_ALLOCATION, 0); }
TEST(Sweep, LaunchingSurvivesMemoryRunningOut) { sweep(load_launch_and_share, TI_FAULT_POINT_ALLOCATION, 1); }
TEST_ALONE(Sweep, LaunchingSurvivesEachDriverCallFailing) { sweep(load_launch_and_share, TI_FAULT_POINT_DRIVER, 0); }
TEST_ALONE(Sweep, LaunchingSurvivesTheDriverFailingForGood) { sweep(load_launch_and_share, TI_FAULT_POINT_DRIVER, 1); }
