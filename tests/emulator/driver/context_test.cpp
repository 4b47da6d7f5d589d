// Start-up, contexts, faults, fork and exit, on either driver.
#include <nvrtc.h>
#include <unistd.h>

#include <thread>

#include "emulator/driver/fixtures.hpp"

namespace tiller::test {
namespace {

using Contexts = OnDevice;

CUresult try_allocate() {
  CUdeviceptr memory = 0;
  const CUresult result = CU(cuMemAlloc)(&memory, 16);
  return result == CUDA_SUCCESS ? CU(cuMemFree)(memory) : result;
}

unsigned long long id_of(CUcontext context) {
  unsigned long long id = 0;
  must(CU(cuCtxGetId)(context, &id));
  return id;
}

TEST(StartUp, OnlyNamesAndTheVersionWorkBeforeInit) {
  in_child([] {
    int value = 0;
    const char* name = nullptr;
    EXPECT_OK(CU(cuDriverGetVersion)(&value));
    EXPECT_GE(value, 12000);
    EXPECT_OK(CU(cuGetErrorName)(CUDA_ERROR_ILLEGAL_ADDRESS, &name));
    EXPECT_STREQ(name, "CUDA_ERROR_ILLEGAL_ADDRESS");
    EXPECT_EQ(CU(cuDeviceGetCount)(&value), CUDA_ERROR_NOT_INITIALIZED);
    EXPECT_EQ(try_allocate(), CUDA_ERROR_NOT_INITIALIZED);
    EXPECT_EQ(CU(cuInit)(1), CUDA_ERROR_INVALID_VALUE);
  });
}

TEST(StartUp, KnownCodesHaveWordsAndOthersGiveNull) {
  const char* text = nullptr;
  EXPECT_OK(CU(cuGetErrorString)(CUDA_ERROR_OUT_OF_MEMORY, &text));
  EXPECT_STREQ(text, "out of memory");
  EXPECT_EQ(CU(cuGetErrorName)(static_cast<CUresult>(998), &text), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(text, nullptr);
}

TEST(StartUp, LookingUpAFunctionTellsUnknownFromTooNew) {
  void* function = nullptr;
  CUdriverProcAddressQueryResult status{};
  const auto look_up = [&](const char* name, int version) {
    return CU(cuGetProcAddress)(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, &status);
  };
  EXPECT_OK(look_up("cuCtxGetId", 12000));
  EXPECT_NE(function, nullptr);
  EXPECT_OK(look_up("cuCtxGetId", 11080));
  EXPECT_EQ(status, CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
  EXPECT_EQ(function, nullptr);
  EXPECT_OK(look_up("cuMemAlloc_v2", 12000));
  EXPECT_EQ(status, CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
  if (driver_has(13000)) {
    EXPECT_EQ(look_up("cuCtxGetId", 99000), CUDA_ERROR_INVALID_VALUE);
  }
}

TEST(ErrorLog, AFailureAddsAnyReasonsAndThenTheCall) {
  if (!driver_has(12090)) GTEST_SKIP() << "the log came with CUDA 12.9";
  driver_log();
  ASSERT_EQ(CU(cuInit)(1), CUDA_ERROR_INVALID_VALUE);
  const std::string stamp = R"(\[[0-9:.]{12}\]\[[0-9]+\]\[CUDA\]\[E\] )";
  EXPECT_THAT(driver_log(), testing::MatchesRegex("(" + stamp + "[^\n]*\n)*" + stamp + "Returning 1 [^\n]*cuInit\n"));
  EXPECT_EQ(driver_log(), "");
}

TEST(ErrorLog, ItKeepsAHundredLinesUnderANoticeWithNoStamp) {
  if (!driver_has(12090)) GTEST_SKIP() << "the log came with CUDA 12.9";
  for (int i = 0; i < 120; ++i) CU(cuInit)(1);
  const std::string log = driver_log();
  EXPECT_EQ(std::count(log.begin(), log.end(), '\n'), 101);
  EXPECT_THAT(log.substr(0, log.find('\n')), testing::Not(testing::StartsWith("[")));
}

TEST(ErrorLog, ASmallBufferGetsTheNewestWholeLines) {
  if (!driver_has(12090)) GTEST_SKIP() << "the log came with CUDA 12.9";
  for (int i = 0; i < 120; ++i) CU(cuInit)(1);
  const auto dump =
      reinterpret_cast<CUresult (*)(unsigned*, char*, size_t*, unsigned)>(driver_symbol("cuLogsDumpToMemory"));
  char text[2000];
  size_t size = 1000;
  must(dump(nullptr, text, &size, 0));
  EXPECT_LT(size, 1000);
  EXPECT_THAT(text, testing::MatchesRegex("[A-Z][^\n]*\n(\\[[^\n]*\n)+"));
  EXPECT_THAT(text, testing::EndsWith("from cuInit\n"));
  size = 10;
  EXPECT_EQ(dump(nullptr, text, &size, 0), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Contexts, AnOrdinalPastTheLastDeviceIsRefused) {
  int count = 0;
  CUdevice device = 0;
  CUcontext context = nullptr;
  must(CU(cuDeviceGetCount)(&count));
  EXPECT_EQ(CU(cuDeviceGet)(&device, count), CUDA_ERROR_INVALID_DEVICE);
  EXPECT_EQ(CU(cuDevicePrimaryCtxRetain)(&context, count), CUDA_ERROR_INVALID_DEVICE);
}

TEST_F(Contexts, EachThreadHasItsOwnStack) {
  CUcontext primary = current_context();
  std::thread([&] {
    CUcontext popped = nullptr;
    EXPECT_EQ(current_context(), nullptr);
    EXPECT_EQ(try_allocate(), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_EQ(CU(cuCtxPopCurrent)(&popped), CUDA_ERROR_INVALID_CONTEXT);
    EXPECT_OK(CU(cuCtxPushCurrent)(primary));
    EXPECT_OK(try_allocate());
    EXPECT_OK(CU(cuCtxPopCurrent)(&popped));
    EXPECT_EQ(popped, primary);
    EXPECT_EQ(current_context(), nullptr);
  }).join();
}

TEST_F(Contexts, CreatingOnePushesItAndDestroyingItPopsIt) {
  CUcontext primary = current_context();
  CUcontext own = create_context();
  EXPECT_EQ(current_context(), own);
  EXPECT_NE(id_of(own), id_of(primary));
  EXPECT_OK(CU(cuCtxDestroy)(own));
  EXPECT_EQ(current_context(), primary);
}

TEST_F(Contexts, AnExplicitStreamWorksWithNoContextCurrent) {
  const Stream stream;
  const Event event;
  const DeviceArray<int> from(1);
  const DeviceArray<int> to(1);
  std::thread([&] {
    EXPECT_OK(launch(kernel("store"), {.stream = stream}, from, 5));
    EXPECT_OK(CU(cuMemcpyAsync)(to.address(), from.address(), sizeof(int), stream));
    EXPECT_OK(CU(cuEventRecord)(event, stream));
    EXPECT_OK(CU(cuStreamSynchronize)(stream));
    EXPECT_OK(CU(cuStreamQuery)(stream));
    EXPECT_EQ(CU(cuStreamQuery)(nullptr), CUDA_ERROR_INVALID_CONTEXT);
  }).join();
  EXPECT_THAT(to.read(), ElementsAre(5));
}

TEST_F(Contexts, AStreamRefusesAnotherContextsFunctionOrEvent) {
  const Event event;
  CUcontext other = create_context();
  {
    const Stream stream;
    EXPECT_EQ(launch(kernel("nothing"), {.stream = stream}), CUDA_ERROR_INVALID_HANDLE);
    EXPECT_EQ(CU(cuEventRecord)(event, stream), CUDA_ERROR_INVALID_HANDLE);
    EXPECT_OK(CU(cuStreamWaitEvent)(stream, event, 0));
  }
  must(CU(cuCtxDestroy)(other));
}

TEST(PrimaryContext, TheLastReleaseEndsIt) {
  in_child([] {
    use_device();
    use_device();
    EXPECT_OK(CU(cuDevicePrimaryCtxRelease)(0));
    EXPECT_OK(try_allocate());
    EXPECT_OK(CU(cuDevicePrimaryCtxRelease)(0));
    EXPECT_EQ(try_allocate(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
    EXPECT_EQ(CU(cuDevicePrimaryCtxRelease)(0), CUDA_ERROR_INVALID_CONTEXT);
  });
}

TEST(PrimaryContext, AResetKeepsTheHandleAndChangesTheId) {
  in_child([] {
    CUcontext before = use_device();
    const unsigned long long old_id = id_of(before);
    CUdeviceptr old_memory = 0;
    must(CU(cuMemAlloc)(&old_memory, 16));

    EXPECT_OK(CU(cuDevicePrimaryCtxReset)(0));
    EXPECT_EQ(current_context(), before);
    EXPECT_EQ(try_allocate(), CUDA_ERROR_CONTEXT_IS_DESTROYED);

    EXPECT_EQ(use_device(), before);
    EXPECT_NE(id_of(before), old_id);
    EXPECT_EQ(CU(cuMemFree)(old_memory), CUDA_ERROR_INVALID_VALUE);
    EXPECT_OK(try_allocate());
  });
}

CUresult provoke_illegal_address(CUstream stream = nullptr) {
  return run(kernel("store"), {.stream = stream}, CUdeviceptr{8}, 1);
}

void expect_no_way_back(CUresult fault) {
  CUcontext context = nullptr;
  EXPECT_EQ(try_allocate(), fault);
  EXPECT_OK(CU(cuDevicePrimaryCtxReset)(0));
  EXPECT_EQ(CU(cuDevicePrimaryCtxRetain)(&context, 0), fault);
  EXPECT_THROW(create_context(), std::runtime_error);
}

TEST(Faults, AnIllegalAddressOutlivesAReset) {
  in_child([] {
    use_device();
    ASSERT_EQ(provoke_illegal_address(), CUDA_ERROR_ILLEGAL_ADDRESS);
    expect_no_way_back(CUDA_ERROR_ILLEGAL_ADDRESS);
  });
}

TEST(Faults, OneLeavesASecondGpuWorking) {
  int count = 2;
  if (!on_emulator() && (CU(cuInit)(0) != CUDA_SUCCESS || CU(cuDeviceGetCount)(&count) != CUDA_SUCCESS || count < 2)) {
    GTEST_SKIP() << "needs two devices";
  }
  in_child([] {
    setenv("TILLER_EMULATOR_DEVICES", "2", 1);
    use_device(1);
    use_device(0);
    ASSERT_EQ(provoke_illegal_address(), CUDA_ERROR_ILLEGAL_ADDRESS);
    use_device(1);
    EXPECT_OK(try_allocate());
  });
}

TEST(Faults, AFailedAssertOutlivesAReset) {
  in_child([] {
    use_device();
    ASSERT_EQ(run(kernel("fail_assert"), {}, 0), CUDA_ERROR_ASSERT);
    expect_no_way_back(CUDA_ERROR_ASSERT);
  });
}

TEST(Faults, ATrapIsALaunchFailure) {
  in_child([] {
    use_device();
    EXPECT_EQ(run(kernel("run_trap"), {}), CUDA_ERROR_LAUNCH_FAILED);
  });
}

TEST(Faults, EvenFreeingFailsAfterOne) {
  in_child([] {
    use_device();
    const Stream stream;
    const Event event;
    const DeviceArray<int> memory(1);
    const Module module(Ptx{kernels_ptx()});
    ASSERT_EQ(provoke_illegal_address(), CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_EQ(CU(cuMemFree)(memory.address()), CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_EQ(CU(cuModuleUnload)(module.handle()), CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_EQ(CU(cuStreamDestroy)(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_EQ(CU(cuEventDestroy)(event), CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_EQ(device_attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE), 32);
    EXPECT_OK(CU(cuDevicePrimaryCtxRelease)(0));
  });
}

TEST(Faults, OneArrivesLateAndSkipsHostFunctionsButNotCallbacks) {
  in_child([] {
    use_device();
    const Stream stream;
    std::atomic<int>* report = mapped_int();
    static std::atomic<int> host_calls = 0;
    static std::atomic<CUresult> seen = CUDA_ERROR_NOT_READY;
    Gate gate(stream);
    EXPECT_OK(launch(kernel("report_then_fault"), {.stream = stream}, report, CUdeviceptr{8}));
    EXPECT_OK(CU(cuLaunchHostFunc)(stream, count_call, &host_calls));
    EXPECT_OK(CU(cuStreamAddCallback)(
        stream, [](CUstream, CUresult status, void*) { seen = status; }, nullptr, 0));
    EXPECT_EQ(CU(cuStreamQuery)(stream), CUDA_ERROR_NOT_READY);

    gate.open();
    EXPECT_EQ(CU(cuStreamSynchronize)(stream), CUDA_ERROR_ILLEGAL_ADDRESS);
    for (int i = 0; i < 1000 && seen == CUDA_ERROR_NOT_READY; ++i) usleep(10'000);
    EXPECT_EQ(seen, CUDA_ERROR_ILLEGAL_ADDRESS);
    EXPECT_EQ(host_calls, 0);
    EXPECT_EQ(*report, 42) << "mapped memory stays readable";
  });
}

TEST(Fork, AChildOfAnInitialisedProcessCannotUseTheDriver) {
  in_child([] {
    use_device();
    EXPECT_EQ(in_forked_child([] { return CU(cuInit)(0); }), CUDA_ERROR_NOT_INITIALIZED);
    EXPECT_EQ(in_forked_child(try_allocate), CUDA_ERROR_NOT_INITIALIZED);
    EXPECT_OK(try_allocate());
  });
}

TEST(Fork, CompilingSpoilsTheChildUnlessNvrtcsCacheIsOff) {
  SKIP_ON_EMULATOR("NVRTC opens the machine's own driver");
  int major = 0;
  int minor = 0;
  nvrtcVersion(&major, &minor);
  if (major * 100 + minor < 1209) GTEST_SKIP() << "NVRTC has a cache only from 12.9";
  in_child([] {
    const auto init = [] { return CU(cuInit)(0); };
    compile_cubin("__global__ void k() {}", 80);
    EXPECT_EQ(in_forked_child(init), CUDA_SUCCESS);

    nvrtcProgram program = nullptr;
    const char* option = "-arch=sm_80";
    nvrtcCreateProgram(&program, "__global__ void k() {}", "k.cu", 0, nullptr, nullptr);
    ASSERT_EQ(nvrtcCompileProgram(program, 1, &option), NVRTC_SUCCESS);
    nvrtcDestroyProgram(&program);
    EXPECT_EQ(in_forked_child(init), CUDA_ERROR_NOT_INITIALIZED);
  });
}

TEST(Exit, CallsAfterTheDriversOwnHandlerAreToldItHasGone) {
  in_child([] {
    std::atexit([] {
      if (try_allocate() != CUDA_ERROR_DEINITIALIZED) _exit(2);
    });
    use_device();
  });
}

}  // namespace
}  // namespace tiller::test
