/* The runtime, the allocator, fault injection, and the rules for structs that begin with their size. */
#include "support.h"

TEST(Library, HasTheVersionOfItsHeaders) { CHECK_EQ(ti_library_get_version(), TI_VERSION); }

static void* allocate_and_count(size_t size, void* bytes) {
  *(size_t*)bytes += size;
  return malloc(size);
}

static void deallocate_and_count(void* block, size_t size, void* bytes) {
  *(size_t*)bytes -= size;
  free(block);
}

TEST_ALONE(Library, TakesAnAllocatorOnlyBeforeItsFirstUse) {
  static size_t bytes;
  const TiAllocator allocator = {sizeof allocator, 0, allocate_and_count, deallocate_and_count, &bytes};
  FAILS(ti_library_set_allocator(NULL), ARGUMENT_NULL, "in ti_library_set_allocator");
  FAILS(ti_library_set_allocator(&(TiAllocator){.allocate = allocate_and_count}), ARGUMENT_NULL, "deallocate");
  OK(ti_library_set_allocator(&allocator));
  const TiRuntime runtime = make_runtime();
  CHECK(bytes > 0);
  OK(ti_runtime_destroy(runtime));
  CHECK_EQ(bytes, 0);
  FAILS(ti_library_set_allocator(&allocator), INVALID_STATE, "already allocated");
}

TEST(Runtime, FindsTheDriverAndNvrtc) {
  const TiRuntime runtime = make_runtime();
  TiLibraryInfo info = {.struct_size = sizeof info};
  int32_t count;
  OK(ti_runtime_get_driver(runtime, &info));
  CHECK_HAS(info.path, on_emulator() ? "libtiller_emulator" : ".so");
  CHECK(info.version >= 12000);
  OK(ti_runtime_get_nvrtc(runtime, &info));
  CHECK_HAS(info.path, "libnvrtc");
  CHECK(info.version >= 12000);
  OK(ti_runtime_get_device_count(runtime, &count));
  CHECK(count >= 1);
  OK(ti_runtime_destroy(runtime));
}

TEST(Runtime, IsMadeWithoutItsLibrariesAndThenSaysWhichIsMissing) {
  const TiRuntimeOptions options = {.allow_emulator = 1, .driver = "/no/such/driver.so", .nvrtc = "/no/such/nvrtc.so"};
  TiRuntime runtime;
  TiLibraryInfo info = {sizeof info, 1, "old"};
  int32_t count = 1;
  OK(ti_runtime_create(&options, &runtime));
  FAILS(ti_runtime_get_driver(runtime, &info), UNAVAILABLE, "/no/such/driver.so");
  CHECK(info.struct_size == sizeof info && info.version == 0 && info.path == NULL);
  FAILS(ti_runtime_get_nvrtc(runtime, &info), UNAVAILABLE, "/no/such/nvrtc.so");
  FAILS(ti_runtime_get_device_count(runtime, &count), UNAVAILABLE, "in ti_runtime_get_device_count");
  CHECK_EQ(count, 0);
  OK(ti_runtime_destroy(runtime));
}

TEST_ALONE(Runtime, HasADeviceAnywhereIfTheEmulatorIsAllowed) {
  TiRuntime runtime;
  TiLibraryInfo info = {0};
  unsetenv("TILLER_DRIVER");
  OK(ti_runtime_create(&(TiRuntimeOptions){.allow_emulator = 1}, &runtime));
  OK(ti_runtime_get_driver(runtime, &info));
  OK(ti_runtime_destroy(runtime));
}

/* Whether the runtime took the `driver` option that these cases give it. */
static int names_the_missing_driver(const TiRuntimeOptions* options) {
  TiRuntime runtime;
  int32_t count;
  OK(ti_runtime_create(options, &runtime));
  const TiError counted = ti_runtime_get_device_count(runtime, &count);
  OK(ti_runtime_destroy(runtime));
  return counted == TI_ERROR_UNAVAILABLE;
}

TEST(StructSize, OptionsFromANewerHeaderWorkWhileTheNewFieldsAreZero) {
  struct {
    TiRuntimeOptions known;
    char later[4096 - sizeof(TiRuntimeOptions)];
  } options = {.known = {.struct_size = sizeof options, .driver = "/no/such/driver.so"}};
  TiRuntime runtime;
  CHECK(names_the_missing_driver(&options.known));
  options.later[0] = 1;
  FAILS(ti_runtime_create(&options.known, &runtime), NOT_SUPPORTED, "byte 32");
  options.later[0] = 0;
  options.later[sizeof options.later - 1] = 1;
  FAILS(ti_runtime_create(&options.known, &runtime), NOT_SUPPORTED, "byte 4095");
}

TEST(Limits, OnStructSizeHoldExactly) {
  struct {
    TiRuntimeOptions known;
    char later[4097 - sizeof(TiRuntimeOptions)];
  } options = {.known = {.struct_size = 4096}};
  TiRuntime runtime;
  OK(ti_runtime_create(&options.known, &runtime));
  OK(ti_runtime_destroy(runtime));
  options.known.struct_size = 4097;
  FAILS(ti_runtime_create(&options.known, &runtime), ARGUMENT_OUT_OF_RANGE, "limit of 4096");
  CHECK(runtime == TI_NULL_HANDLE);
}

TEST(StructSize, OptionsAreReadOnlyAsFarAsTheirSize) {
  CHECK(!names_the_missing_driver(&(TiRuntimeOptions){.struct_size = 4, .driver = "/no/such/driver.so"}));
  CHECK(!names_the_missing_driver(&(TiRuntimeOptions){.struct_size = 8, .driver = "/no/such/driver.so"}));
  CHECK(names_the_missing_driver(
      &(TiRuntimeOptions){.struct_size = 16, .driver = "/no/such/driver.so", .nvrtc = (const char*)1}));
}

TEST(StructSize, OfZeroIsThatOfTheFirstRelease) {
  CHECK(names_the_missing_driver(&(TiRuntimeOptions){.driver = "/no/such/driver.so"}));
}

TEST(StructSize, MayNotCutAField) {
  TiRuntime runtime;
  FAILS(ti_runtime_create(&(TiRuntimeOptions){.struct_size = 1}, &runtime), INVALID_ARGUMENT, "struct_size is 1");
  FAILS(ti_runtime_create(&(TiRuntimeOptions){.struct_size = 12}, &runtime), INVALID_ARGUMENT, "struct_size is 12");
}

TEST(StructSize, AReservedFieldMustBeZero) {
  FAILS(ti_library_set_allocator(&(TiAllocator){.reserved = 1}), NOT_SUPPORTED, "reserved");
}

TEST(StructSize, AnInfoIsFilledAsFarAsItsSizeAndNoFurther) {
  const TiRuntime runtime = make_runtime();
  struct {
    TiLibraryInfo known;
    uint64_t later[2];
  } info = {{8, 0, "untouched"}, {1, 1}};
  OK(ti_runtime_get_driver(runtime, &info.known));
  CHECK(info.known.struct_size == 8 && info.known.version >= 12000);
  CHECK_TEXT(info.known.path, "untouched");

  info.known.struct_size = sizeof info.known + 8;
  OK(ti_runtime_get_driver(runtime, &info.known));
  CHECK_HAS(info.known.path, ".so");
  CHECK(info.later[0] == 0 && info.later[1] == 1);

  info.known.struct_size = 0xDEADBEEF;
  FAILS(ti_runtime_get_driver(runtime, &info.known), ARGUMENT_OUT_OF_RANGE, "struct_size");
  CHECK(info.later[1] == 1);
  FAILS(ti_runtime_get_driver(runtime, NULL), ARGUMENT_NULL, "`info` is null");
  OK(ti_runtime_destroy(runtime));
}

TEST(Fault, FailsTheChosenCallWithTheChosenStatus) {
  const TiRuntime runtime = make_runtime();
  const TiFaultOptions options = {sizeof options, TI_FAULT_POINT_DRIVER, "cuDeviceGetCount", .nth = 2, .status = 2};
  TiFaultInfo info = {0};
  TiFault fault;
  int32_t count;
  OK(ti_runtime_get_device_count(runtime, &count));

  OK(ti_fault_inject(&options, &fault));
  OK(ti_runtime_get_device_count(runtime, &count));
  FAILS(ti_runtime_get_device_count(runtime, &count), OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY");
  CHECK_TEXT(ti_last_error_get_domain(), "driver");
  CHECK_EQ(ti_last_error_get_native(), 2);
  OK(ti_runtime_get_device_count(runtime, &count));
  OK(ti_fault_get_info(fault, &info));
  CHECK(info.calls == 3 && info.failures == 1);
  CHECK_TEXT(info.first_failed, "cuDeviceGetCount");
  OK(ti_fault_destroy(fault));
  FAILS(ti_fault_get_info(fault, &info), INVALID_ARGUMENT, "stale TiFault");
  OK(ti_runtime_destroy(runtime));
}

static TiError make_two_runtimes(void* unused) {
  TiRuntime first;
  TiRuntime second = TI_NULL_HANDLE;
  TiError code = ti_runtime_create(NULL, &first);
  (void)unused;
  if (code == TI_ERROR_SUCCESS) code = ti_runtime_create(NULL, &second);
  OK(ti_runtime_destroy(first));
  OK(ti_runtime_destroy(second));
  return code;
}

static void expect_no_memory(uint64_t nth, TiError outcome, void* inspected) {
  CHECK_EQ(nth, ++*(uint64_t*)inspected);
  CHECK_EQ(outcome, TI_ERROR_OUT_OF_MEMORY);
  OK(make_two_runtimes(NULL));
}

TEST(Fault, IsSweptThroughEveryCallAndLiftedBetweenRuns) {
  uint64_t inspected = 0;
  uint64_t runs = 0;
  const int64_t before = total_allocations();
  OK(make_two_runtimes(NULL));
  const int64_t allocations = total_allocations() - before;
  OK(ti_fault_sweep(&(TiFaultOptions){.persistent = 1}, make_two_runtimes, expect_no_memory, &inspected, &runs));
  CHECK(allocations >= 2);
  CHECK_EQ(runs, allocations);
  CHECK_EQ(inspected, runs);
}

TEST(Fault, RefusesWrongOptionsAndASecondFault) {
  TiFault second;
  uint64_t runs;
  FAILS(ti_fault_inject(NULL, &second), ARGUMENT_NULL, "`options` is null");
  FAILS(ti_fault_inject(&(TiFaultOptions){.point = 9}, &second), ARGUMENT_OUT_OF_RANGE, "9 is not a fault point");
  FAILS(ti_fault_sweep(&(TiFaultOptions){0}, NULL, NULL, NULL, &runs), ARGUMENT_NULL, "`scenario` is null");
  const TiFault fault = inject(TI_FAULT_POINT_FILE, NULL, 0);
  FAILS(ti_fault_inject(&(TiFaultOptions){0}, &second), INVALID_STATE, "another fault");
  OK(ti_fault_destroy(fault));
}
