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

static TiError record_doubling(TiStream stream, void* buffer) { return launch_saxpy(stream, 1, buffer, buffer, 1); }

static TiError fail_on_our_own(TiStream stream, void* unused) {
  (void)stream, (void)unused;
  return TI_ERROR_IO;
}

TEST(Stream, EndsAScopedCaptureWhateverItsFunctionReturns) {
  const TiStream stream = gpu()->stream;
  const TiBuffer buffer = upload_floats((const float[]){1}, 1);
  TiGraph graph;
  FAILS(ti_stream_capture(stream, record_doubling, NULL, &graph), ARGUMENT_NULL, "is a null TiBuffer");
  FAILS(ti_stream_capture(stream, fail_on_our_own, NULL, &graph), IO, "the function that records");
  FAILS(ti_stream_capture(stream, NULL, NULL, &graph), ARGUMENT_NULL, "`record` is null");
  OK(ti_stream_capture(stream, record_doubling, buffer, &graph));
  CHECK_BUFFER(buffer, 1);
  OK(ti_graph_launch(graph, stream, NULL, 0));
  CHECK_BUFFER(buffer, 2);
  OK(ti_graph_destroy_within(graph, 0));
  OK(ti_buffer_destroy(buffer));
}

TEST(Stream, AndWrappedMemoryCanBeDestroyedWithinATimeOut) {
  const TiBuffer owner = upload_floats((const float[]){1}, 1);
  const TiStream stream = make_stream();
  TiBuffer wrapped;
  void* address;
  int releases = 0;
  sem_t gate;
  OK(ti_buffer_get_native(owner, &address));
  OK(ti_buffer_wrap(gpu()->device, TI_TYPE_F32, address, 1, count_call, &releases, &wrapped));
  hold(stream, &gate);
  FAILS(ti_buffer_destroy_within(wrapped, 1000), TIMED_OUT, "in ti_buffer_destroy_within");
  FAILS(ti_stream_destroy_within(stream, 1000), TIMED_OUT, "in ti_stream_destroy_within");
  FAILS(ti_stream_wait(stream, 0), INVALID_ARGUMENT, "stale");
  OK(ti_buffer_destroy(owner));
  FAILS(ti_device_reclaim(gpu()->device, 0), TIMED_OUT, "in ti_device_reclaim");
  CHECK_EQ(releases, 0);
  sem_post(&gate);
  OK(ti_device_reclaim(gpu()->device, TI_FOREVER));
  CHECK_EQ(releases, 1);
}

static void* destroy_soon(void* stream) {
  nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
  ti_stream_destroy_within(stream, 0); /* The time-out matters only if this thread came first after all. */
  return NULL;
}

TEST(Stream, ThatIsDestroyedDuringATimedWaitDoesNotHoldThatWaitUp) {
  const TiStream stream = make_stream();
  pthread_t canceller;
  sem_t gate;
  hold(stream, &gate);
  pthread_create(&canceller, NULL, destroy_soon, stream);
  CHECK(ti_stream_wait(stream, 300000000) != TI_ERROR_SUCCESS);
  pthread_join(canceller, NULL);
  FAILS(ti_device_reclaim(gpu()->device, 0), TIMED_OUT, "");
  sem_post(&gate);
  OK(ti_device_reclaim(gpu()->device, TI_FOREVER));
}

static int32_t count_odd_numbers(TiDiagnostic diagnostic, void* count) {
  char text[256];
  uint64_t size = sizeof text;
  ti_diagnostic_get_message(diagnostic, &size, text);
  *(int*)count += strcmp(text, "3 is odd") == 0;
  return 1;
}

TEST(Stream, GivesAFailedCheckToTheHandlersTooWhenItIsDestroyed) {
  const TiStream stream = make_stream();
  const TiKernel kernel = kernel_named("expect_even");
  const TiArgument odd = ti_argument_i32(3);
  TiHandlerId id;
  int heard = 0;
  OK(ti_diagnostic_handler_attach(gpu()->runtime, count_odd_numbers, &heard, NULL, &id));
  OK(ti_kernel_launch(kernel, stream, &(TiLaunchShape){.grid = {1}, .block = {1}}, &odd, 1));
  FAILS(ti_stream_destroy(stream), KERNEL_CHECK_FAILED, "3 is odd");
  CHECK_EQ(heard, 1);
  OK(ti_diagnostic_handler_detach(gpu()->runtime, id));
  OK(ti_kernel_destroy(kernel));
}

TEST(Stream, WaitsAfterEachLaunchIfItsRuntimeSaysSo) {
  TiRuntimeOptions options = {
      .struct_size = sizeof options, .driver = on_emulator() ? "emulator" : NULL, .wait_after_launch = 1};
  const TiKernel kernel = kernel_named("expect_even");
  const TiArgument odd = ti_argument_i32(3);
  for (int first_release = 0; first_release < 2; ++first_release) {
    TiRuntime runtime;
    TiDevice device;
    TiStream stream;
    if (first_release) options.struct_size = 0; /* That struct ended before the option. */
    OK(ti_runtime_create(&options, &runtime));
    OK(ti_runtime_get_device(runtime, 0, &device));
    OK(ti_device_enable_peer_access(device, gpu()->device));
    FAILS(ti_device_enable_peer_access(device, NULL), ARGUMENT_NULL, "`peer`");
    OK(ti_stream_create(device, NULL, &stream));
    CHECK_EQ(ti_kernel_launch(kernel, stream, &(TiLaunchShape){.grid = {1}, .block = {1}}, &odd, 1),
             first_release ? TI_ERROR_SUCCESS : TI_ERROR_KERNEL_CHECK_FAILED);
    CHECK_EQ(ti_stream_destroy(stream), first_release ? TI_ERROR_KERNEL_CHECK_FAILED : TI_ERROR_SUCCESS);
    OK(ti_device_destroy(device));
    OK(ti_runtime_destroy(runtime));
  }
  OK(ti_kernel_destroy(kernel));
}
