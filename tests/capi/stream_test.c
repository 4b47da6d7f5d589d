/* Streams and events; and objects that are dropped in a callback, in a forked child or during exit. */
#include <sys/wait.h>
#include <unistd.h>

#include "gpu.h"

static TiEvent make_event(const TiEventOptions* options) {
  TiEvent event;
  OK(ti_event_create(gpu()->device, options, &event));
  return event;
}

TEST(Stream, TakesAPriorityWithinTheDevicesRange) {
  TiDeviceInfo info = {0};
  TiStream stream;
  struct CUstream_st* native;
  int priority = 1;
  OK(ti_device_get_info(gpu()->device, &info));
  OK(ti_stream_create(gpu()->device, &(TiStreamOptions){.priority = info.highest_stream_priority}, &stream));
  OK(ti_stream_get_native(stream, &native));
  CHECK_EQ(((int (*)(struct CUstream_st*, int*))driver_function("cuStreamGetPriority"))(native, &priority), 0);
  CHECK_EQ(priority, info.highest_stream_priority);
  OK(ti_stream_destroy(stream));
  FAILS(ti_stream_create(gpu()->device, &(TiStreamOptions){.priority = 1}, &stream), ARGUMENT_OUT_OF_RANGE, "priorit");
}

TEST(Stream, ThatTimesOutLeavesItsWorkPending) {
  const TiStream stream = gpu()->stream;
  const TiBuffer buffer = upload_floats((const float[]){1}, 1);
  const TiEvent event = make_event(NULL);
  TiBool ready = 1;
  float value = 0;
  sem_t gate;
  hold(stream, &gate);
  OK(launch_saxpy(stream, 2, buffer, buffer, 1));
  OK(ti_stream_record(stream, event));

  OK(ti_stream_is_ready(stream, &ready));
  CHECK_EQ(ready, 0);
  OK(ti_event_is_ready(event, &ready));
  CHECK_EQ(ready, 0);
  const int64_t before = total_allocations();
  FAILS(ti_stream_wait(stream, 1000000), TIMED_OUT, "in ti_stream_wait");
  FAILS(ti_stream_wait(stream, INT64_MIN), TIMED_OUT, "in ti_stream_wait");
  FAILS(ti_event_wait(event, 0), TIMED_OUT, "in ti_event_wait");
  FAILS(ti_stream_download(stream, buffer, TI_TYPE_F32, &value, 1, 0), TIMED_OUT, "in ti_stream_download");
  CHECK_EQ(total_allocations(), before);

  sem_post(&gate);
  OK(ti_event_wait(event, TI_FOREVER - 1));
  OK(ti_stream_download(stream, buffer, TI_TYPE_F32, &value, 1, TI_FOREVER));
  CHECK(value == 3);
  OK(ti_stream_is_ready(stream, &ready));
  CHECK_EQ(ready, 1);
  OK(ti_event_destroy(event));
  OK(ti_buffer_destroy(buffer));
}

TEST(Stream, WaitsForAnEventOfAnother) {
  const TiStream second = make_stream();
  const TiEvent event = make_event(&(TiEventOptions){.no_timing = 1});
  const TiBuffer buffer = upload_floats((const float[]){1}, 1);
  sem_t gate;
  hold(gpu()->stream, &gate);
  OK(ti_stream_record(gpu()->stream, event));
  OK(ti_stream_wait_event(second, event));
  OK(launch_saxpy(second, 1, buffer, buffer, 1));
  FAILS(ti_stream_wait(second, 1000000), TIMED_OUT, "");
  sem_post(&gate);
  OK(ti_stream_wait(second, TI_FOREVER));
  CHECK_BUFFER(buffer, 2);
  OK(ti_event_destroy(event));
  FAILS(ti_stream_wait_event(second, event), INVALID_ARGUMENT, "`event` is a stale TiEvent");
  FAILS(ti_stream_record(second, (TiEvent)second), INVALID_ARGUMENT, "`event` is a TiStream, not a TiEvent");
  OK(ti_stream_destroy(second));
  OK(ti_buffer_destroy(buffer));
}

static void sleep_a_little(void* unused) {
  (void)unused;
  nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
}

TEST(Event, TimesTheWorkBetweenTwoRecords) {
  const TiEvent start = make_event(NULL);
  const TiEvent end = make_event(NULL);
  const TiEvent untimed = make_event(&(TiEventOptions){.no_timing = 1});
  struct CUevent_st* native;
  double seconds = 1;
  FAILS(ti_event_get_seconds_since(end, start, &seconds), INVALID_STATE, "in ti_event_get_seconds_since");
  CHECK(seconds == 0);
  OK(ti_stream_record(gpu()->stream, start));
  OK(ti_stream_add_callback(gpu()->stream, sleep_a_little, NULL, NULL));
  OK(ti_stream_record(gpu()->stream, untimed));
  OK(ti_stream_record(gpu()->stream, end));
  OK(ti_stream_wait(gpu()->stream, TI_FOREVER));
  OK(ti_event_get_seconds_since(end, start, &seconds));
  CHECK(seconds > 0);
  FAILS(ti_event_get_seconds_since(untimed, start, &seconds), INVALID_ARGUMENT, "timing");
  OK(ti_event_get_native(end, &native));
  CHECK_EQ(((int (*)(struct CUevent_st*))driver_function("cuEventQuery"))(native), 0);
  OK(ti_event_destroy(start));
  OK(ti_event_destroy(end));
  OK(ti_event_destroy(untimed));
}

TEST(Stream, WrapsAForeignOrTheDefaultStream) {
  const TiBuffer buffer = upload_floats((const float[]){1}, 1);
  struct CUstream_st* natives[] = {NULL, NULL};
  OK(ti_stream_get_native(gpu()->stream, &natives[1]));
  for (uint32_t i = 0; i < COUNT(natives); ++i) {
    TiStream wrapped;
    OK(ti_stream_wrap(gpu()->device, natives[i], &wrapped));
    OK(launch_saxpy(wrapped, 1, buffer, buffer, 1));
    OK(ti_stream_wait(wrapped, TI_FOREVER));
    OK(ti_stream_destroy(wrapped));
  }
  CHECK_BUFFER(buffer, 4);
  OK(ti_buffer_destroy(buffer));
}

TEST(Capture, RecordsWorkThatAGraphThenRuns) {
  const TiStream stream = gpu()->stream;
  const TiBuffer buffer = upload_floats((const float[]){1}, 1);
  TiGraph graph;
  uint32_t count = 1;
  FAILS(ti_stream_end_capture(stream, &graph), INVALID_STATE, "in ti_stream_end_capture");
  OK(ti_stream_begin_capture(stream));
  FAILS(ti_stream_begin_capture(stream), INVALID_STATE, "in ti_stream_begin_capture");
  OK(launch_saxpy(stream, 1, buffer, buffer, 1));
  FAILS(ti_stream_wait(stream, TI_FOREVER), INVALID_STATE, "captur");
  FAILS(ti_stream_end_capture(stream, NULL), ARGUMENT_NULL, "is null");
  OK(ti_stream_end_capture(stream, &graph));
  CHECK_BUFFER(buffer, 1);

  OK(ti_graph_get_argument_count(graph, &count));
  CHECK_EQ(count, 0);
  for (int i = 0; i < 3; ++i) OK(ti_graph_launch(graph, stream, NULL, 0));
  OK(ti_graph_destroy(graph));
  CHECK_BUFFER(buffer, 8);
  OK(ti_buffer_destroy(buffer));
}

typedef struct Owned {
  TiStream stream;
  TiBuffer buffer;
  TiEvent event;
  int calls;
  int deletions;
} Owned;

static void destroy_all(void* self) {
  Owned* owned = self;
  FAILS(ti_event_wait(owned->event, TI_FOREVER), INVALID_STATE, "callback");
  OK(ti_buffer_destroy(owned->buffer));
  OK(ti_event_destroy(owned->event));
  OK(ti_stream_destroy(owned->stream));
  count_call(&owned->calls);
}

static void count_deletion(void* self) { count_call(&((Owned*)self)->deletions); }

TEST(Callback, MayDestroyHandlesEvenItsOwnStream) {
  Owned owned = {make_stream(), upload_floats((const float[]){1}, 1), make_event(NULL), 0, 0};
  const TiEvent done = make_event(NULL);
  sem_t gate;
  FAILS(ti_stream_add_callback(owned.stream, NULL, &owned, count_deletion), ARGUMENT_NULL, "`callback` is null");
  OK(launch_saxpy(owned.stream, 1, owned.buffer, owned.buffer, 1));
  hold(owned.stream, &gate);
  OK(ti_stream_add_callback(owned.stream, destroy_all, &owned, count_deletion));
  OK(ti_stream_record(owned.stream, done));
  sem_post(&gate);
  OK(ti_event_wait(done, TI_FOREVER));
  OK(ti_event_destroy(done));
  OK(ti_stream_wait(gpu()->stream, TI_FOREVER));
  CHECK(owned.calls == 1 && owned.deletions == 1);
  FAILS(ti_stream_poll_checks(owned.stream), INVALID_ARGUMENT, "stale TiStream");
}

TEST_ALONE(Fault, OnTheDeviceNamesTheLaunchAndIsRemembered) {
  const TiKernel kernel = kernel_named("write_one");
  const TiArgument nowhere = ti_argument_null();
  TiDeviceInfo info = {0};
  TiBuffer buffer;
  OK(ti_kernel_launch(kernel, gpu()->stream, &(TiLaunchShape){.grid = {1}, .block = {1}}, &nowhere, 1));
  FAILS(ti_stream_wait(gpu()->stream, TI_FOREVER), DEVICE_LOST, "write_one");
  CHECK_HAS(last_report(), "ti_kernel_launch");
  CHECK_EQ(ti_last_error_get_native(), 700);
  OK(ti_device_get_info(gpu()->device, &info));
  CHECK_EQ(info.lost, 1);
  FAILS(ti_device_allocate(gpu()->device, TI_TYPE_F32, 1, TI_MEMORY_DEVICE, &buffer), DEVICE_LOST, "restart");
  OK(ti_kernel_destroy(kernel));
}

TEST(Destroy, ReturnsTheDriversFailureAndStillEndsTheHandle) {
  const TiEvent event = make_event(NULL);
  const TiFault fault = inject(TI_FAULT_POINT_DRIVER, "cuEventDestroy", 0);
  FAILS(ti_event_destroy(event), UNKNOWN, "in cuEventDestroy, in ti_event_destroy");
  OK(ti_fault_destroy(fault));
  FAILS(ti_event_destroy(event), INVALID_ARGUMENT, "stale TiEvent");
}

static TiBuffer leftover;

/* Those that would have called the driver may say that they could not. */
static void destroy_everything(void) {
  const TiError codes[] = {ti_buffer_destroy(leftover),      ti_runtime_destroy(gpu()->runtime),
                           ti_device_destroy(gpu()->device), ti_loaded_module_destroy(gpu()->loaded),
                           ti_module_destroy(gpu()->module), ti_kernel_destroy(gpu()->saxpy),
                           ti_stream_destroy(gpu()->stream)};
  for (uint32_t i = 0; i < COUNT(codes); ++i) CHECK(codes[i] == TI_ERROR_SUCCESS || codes[i] == TI_ERROR_INVALID_STATE);
  FAILS(ti_buffer_destroy(leftover), INVALID_ARGUMENT, "stale TiBuffer");
  if (case_has_failed()) _exit(1);
}

TEST_ALONE(Destroy, WorksInAForkedChildWhereOtherCallsAreRefused) {
  int status = -1;
  leftover = upload_floats((const float[]){1}, 1);
  const pid_t child = fork();
  if (child == 0) {
    FAILS(launch_saxpy(gpu()->stream, 1, leftover, leftover, 1), INVALID_STATE, "fork");
    destroy_everything();
    _exit(0);
  }
  waitpid(child, &status, 0);
  CHECK_EQ(status, 0);
  CHECK_BUFFER(leftover, 1);
}

/* Exit handlers run newest first, so this one runs after the driver's own. */
TEST_ALONE(Destroy, WorksDuringExitAfterTheDriverHasShutDown) {
  atexit(destroy_everything);
  leftover = upload_floats((const float[]){1}, 1);
  OK(launch_saxpy(gpu()->stream, 1, leftover, leftover, 1));
}
