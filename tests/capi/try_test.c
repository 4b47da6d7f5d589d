/* Passing failures up, and keeping their cause. */

#include <errno.h>
#include <time.h>

#include "gpu.h"

static int calls_made;

static int cudaReserve(int status) { return ++calls_made, status; }

static TiError reserve(int status) {
  TI_TRY(TI_CALL("runtime", cudaReserve(status)));
  return TI_ERROR_SUCCESS;
}

static TiError start(int status, int* cleaned) {
  TiError code = TI_ERROR_SUCCESS;
  TI_TRY_GOTO(code, cleanup, TI_ERROR_INCOMPLETE);
  TI_TRY_GOTO(code, cleanup, reserve(status));
  *cleaned = -1;
cleanup:
  ++*cleaned;
  return code;
}

static TiError pass_up(TiError code) {
  TI_TRY(code);
  return TI_ERROR_SUCCESS;
}

static void clear(void) { ti_set_last_error(TI_ERROR_SUCCESS, NULL); }

TEST(Try, ReturnsOrJumpsAndSaysWhere) {
  int cleaned = 0;
  clear();
  OK(start(0, &cleaned));
  FAILS(start(2, &cleaned), OUT_OF_MEMORY, "\n  in cudaReserve(status), at ");
  CHECK_EQ(cleaned, 1);
  CHECK_HAS(first_report(), "try_test.c:13\n  while calling reserve, at ");
  CHECK_HAS(first_report(), "try_test.c:20");
  FAILS(pass_up(TI_ERROR_IO), IO, "a function failed, and stored no error");
  CHECK_TEXT(ti_first_error_get_domain(), "runtime");
  CHECK_EQ(ti_first_error_get_native(), 2);
}

TEST(Try, CallsCanBeFailedWithoutRunning) {
  const TiFault fault = inject(TI_FAULT_POINT_CALL, "cudaReserve", 2);
  calls_made = 0;
  FAILS(reserve(0), OUT_OF_MEMORY, "cudaErrorMemoryAllocation");
  CHECK_EQ(calls_made, 0);
  OK(ti_fault_destroy(fault));
  OK(reserve(0));
}

TEST(Errors, TakeNotesHintsAndOtherLibrariesStatuses) {
  char name[] = "CUDNN_STATUS_BAD_PARAM";
  clear();
  FAILS(ti_status_check_named("cudnn", 2000, name), INVALID_ARGUMENT, "CUDNN_STATUS_BAD_PARAM (2000)");
  name[0] = '?';
  ti_last_error_add_note("layer 3");
  ti_last_error_set_hint("pad the input");
  CHECK_HAS(first_report(),
            "CUDNN_STATUS_BAD_PARAM (2000)\n  in ti_status_check_named\n  note: layer 3\n  help: pad the input");
  CHECK_TEXT(ti_last_error_get_domain(), "cudnn");
  OK(ti_status_check_named("cudnn", 0, NULL));
  FAILS(ti_status_check_named("camera", 7, NULL), UNKNOWN, "camera status 7");
  FAILS(ti_status_check_named(NULL, 7, NULL), ARGUMENT_NULL, "`domain`");
  FAILS(ti_status_check("cublas", 3), OUT_OF_MEMORY, "CUBLAS_STATUS_ALLOC_FAILED (3)");
  FAILS(ti_status_check("errno", ENOENT), IO, "ENOENT");

  TiErrorObject first;
  TiErrorObjectInfo info = {.struct_size = sizeof info};
  OK(ti_error_object_take_first(&first));
  OK(ti_error_object_get_info(first, &info));
  CHECK_EQ(info.native, 2000);
  CHECK_EQ(ti_get_last_error(NULL, NULL), TI_ERROR_SUCCESS);
  OK(ti_error_object_destroy(first));
}

TEST(Errors, ATimeOutIsTheFirstOnlyUntilAnotherKindComes) {
  sem_t gate;
  struct timespec now;
  hold(gpu()->stream, &gate);
  clear();
  clock_gettime(CLOCK_MONOTONIC, &now);
  const int64_t deadline = now.tv_sec * 1000000000 + now.tv_nsec + 2000000;
  FAILS(ti_stream_wait(gpu()->stream, ti_timeout_until(deadline)), TIMED_OUT, "");
  CHECK(ti_timeout_until(deadline) <= 0);
  CHECK_EQ(ti_timeout_until(TI_FOREVER), TI_FOREVER);
  sem_post(&gate);
  OK(ti_stream_wait(gpu()->stream, TI_FOREVER));
  CHECK_EQ(ti_get_first_error(NULL, NULL), TI_ERROR_TIMED_OUT);
  ti_set_last_error(TI_ERROR_IO, "the cause");
  ti_set_last_error(TI_ERROR_UNKNOWN, "what followed");
  CHECK_TEXT(first_report(), "the cause");
}

static void meddle(void* clears) { ti_set_last_error(clears != NULL ? TI_ERROR_SUCCESS : TI_ERROR_UNKNOWN, "mine"); }
static int32_t meddling_handler(TiDiagnostic diagnostic, void* clears) { return meddle(clears), diagnostic != NULL; }

TEST(Errors, AreLeftAsTheyWereByHandlersAndTheirDeleters) {
  TiRuntime runtime;
  TiHandlerId id;
  for (int clears = 0; clears < 2; ++clears) {
    clear();
    if (clears) ti_set_last_error(TI_ERROR_IO, "the cause");
    OK(ti_runtime_create(NULL, &runtime));
    OK(ti_diagnostic_handler_attach(runtime, meddling_handler, clears ? &id : NULL, meddle, &id));
    OK(ti_diagnostic_emit(runtime, TI_SEVERITY_NOTE, NULL, 0, "giving up"));
    OK(ti_runtime_destroy(runtime));
    CHECK_TEXT(first_report(), clears ? "the cause" : "");
    CHECK_TEXT(last_report(), clears ? "the cause" : "");
  }
}

TEST_ALONE(Errors, OfALostDeviceOutlastTheCleanUp) {
  TiBuffer buffer = upload_floats((const float[]){1}, 1);
  const TiStream stream = make_stream();
  const TiFault fault = inject(TI_FAULT_POINT_DRIVER, "cuStreamSynchronize", 700);
  FAILS(ti_stream_wait(stream, TI_FOREVER), DEVICE_LOST, "in ti_stream_wait");
  OK(ti_fault_destroy(fault));
  const TiFault again = inject(TI_FAULT_POINT_DRIVER, "cuMemFree", 700);
  CHECK_EQ(ti_buffer_destroy(buffer), TI_ERROR_DEVICE_LOST);
  CHECK_HAS(last_report(), "in ti_stream_wait");
  OK(ti_fault_destroy(again));
  OK(ti_stream_destroy(stream));
}

TEST(Errors, TravelAsBytes) {
  TiErrorObject error;
  TiErrorObject copy;
  char bytes[512];
  uint64_t size = 1;
  ti_set_last_error(-70000, "my own");
  OK(ti_error_object_take(&error));
  CHECK_EQ(ti_error_object_to_bytes(error, &size, bytes), TI_ERROR_INCOMPLETE);
  OK(ti_error_object_to_bytes(error, &size, NULL));
  OK(ti_error_object_to_bytes(error, &size, bytes));
  FAILS(ti_error_object_from_bytes(bytes, size - 1, &copy), CORRUPTED_DATA, "damaged");
  OK(ti_error_object_from_bytes(bytes, size, &copy));
  CHECK_EQ(ti_error_object_raise(copy), -70000);
  CHECK_TEXT(last_report(), "my own");
  OK(ti_error_object_destroy(copy));
  OK(ti_error_object_destroy(error));
}

/* A task, as a goroutine is: any thread may run its next step. */
typedef struct Task {
  pthread_mutex_t turn;
  int32_t steps;
  TiErrorObject error;
} Task;

static Task tasks[8];

static void* run_tasks(void* unused) {
  for (uint32_t i = 0; i < 4000; ++i) {
    Task* task = &tasks[i % COUNT(tasks)];
    const int32_t own_status = 1 + (int32_t)(i % COUNT(tasks));
    pthread_mutex_lock(&task->turn);
    const int32_t step = task->steps++;
    const int fails = step % 4 < 2;
    if (step % 2 == 0) {
      CHECK_EQ(ti_error_object_catch(ti_status_check("errno", fails ? own_status : 0), &task->error) < 0, fails);
    } else if (fails) {
      TiErrorObjectInfo info = {.struct_size = sizeof info};
      OK(ti_error_object_get_info(task->error, &info));
      CHECK_EQ(info.native, own_status);
      OK(ti_error_object_destroy(task->error));
    } else {
      CHECK(task->error == NULL);
    }
    pthread_mutex_unlock(&task->turn);
    ti_set_last_error(TI_ERROR_IO, "left by another task");
  }
  return unused;
}

TEST(Errors, AreEachCallsOwnForCallersThatChangeThreads) {
  for (uint32_t i = 0; i < COUNT(tasks); ++i) pthread_mutex_init(&tasks[i].turn, NULL);
  on_threads(4, run_tasks, NULL);
}

TEST(Views, KeepTheirHandleWhenAChangeInPlaceFails) {
  TiView view;
  TiView other;
  OK(ti_device_allocate_pitched(gpu()->device, TI_TYPE_F32, 4, 4, &view));
  FAILS(ti_view_slice(&view, 0, 0, 99, 1, &view), ARGUMENT_OUT_OF_RANGE, "");
  FAILS(ti_view_select(&view, 9, 0, &view), ARGUMENT_OUT_OF_RANGE, "");
  FAILS(ti_view_select(&view, 9, 0, &other), ARGUMENT_OUT_OF_RANGE, "");
  CHECK(view.buffer != NULL && view.rank == 2 && other.buffer == NULL);
  OK(ti_buffer_destroy(view.buffer));
}

TEST(Runtime, GivesTheDriversFunctions) {
  TiDriverFunction function;
  TiLibraryInfo driver = {.struct_size = sizeof driver};
  int version = 0;
  OK(ti_runtime_get_driver(gpu()->runtime, &driver));
  OK(ti_runtime_get_driver_function(gpu()->runtime, TI_DRIVER_SYMBOL(cuDriverGetVersion), &function));
  CHECK_EQ(((int (*)(int*))function)(&version), 0);
  CHECK_EQ(version, driver.version);
  FAILS(ti_runtime_get_driver_function(gpu()->runtime, "cuNoSuchThing", &function), NOT_SUPPORTED, "cuNoSuchThing");
  CHECK(function == NULL);
}
