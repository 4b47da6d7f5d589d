// Streams, events and host functions, on either driver.
#include <thread>

#include "emulator/driver/fixtures.hpp"

namespace tiller::test {
namespace {

using Streams = OnDevice;
using Events = OnDevice;

TEST_F(Streams, WorkRunsInOrderWithTheArgumentsItWasGiven) {
  const Stream stream;
  const DeviceArray<int> number(1);
  Gate gate(stream);
  for (int digit = 1; digit <= 4; ++digit) must(launch(kernel("append"), {.stream = stream}, number, digit));
  EXPECT_EQ(CU(cuStreamQuery)(stream), CUDA_ERROR_NOT_READY);
  EXPECT_TRUE(gate.holds_up([&] { return CU(cuStreamSynchronize)(stream); }));
  EXPECT_THAT(number.read(), ElementsAre(1234));
}

TEST_F(Streams, TheLegacyStreamIsOrderedWithBlockingStreamsOnly) {
  const Stream blocking(CU_STREAM_DEFAULT);
  const Stream independent;
  const DeviceArray<int> number(1);
  Gate gate(blocking);
  must(launch(kernel("append"), {.stream = blocking}, number, 2));
  must(launch(kernel("append"), {}, number, 3));
  must(launch(kernel("append"), {.stream = CU_STREAM_PER_THREAD}, number, 4));
  EXPECT_OK(run(kernel("append"), {.stream = independent}, number, 1));
  gate.open();
  EXPECT_THAT(number.read(), ElementsAre(1234));
}

TEST_F(Streams, EachThreadHasADefaultStreamOfItsOwn) {
  const auto query_own = reinterpret_cast<decltype(&cuStreamQuery)>(driver_symbol("cuStreamQuery_ptsz"));
  const Gate gate(CU_STREAM_PER_THREAD);
  EXPECT_EQ(query_own(nullptr), CUDA_ERROR_NOT_READY);
  std::thread([&] {
    use_device();
    EXPECT_OK(query_own(nullptr));
  }).join();
}

TEST_F(Streams, DestroyingOneOrItsEventLeavesItsWorkToFinish) {
  std::atomic<int>* result = mapped_int();
  std::optional<Gate> gate;
  {
    const Stream stream;
    const Event event;
    gate.emplace(stream);
    must(launch(kernel("store"), {.stream = stream}, result, 1));
    must(CU(cuEventRecord)(event, stream));
  }
  EXPECT_EQ(*result, 0);
  EXPECT_TRUE(gate->holds_up([] { return CU(cuCtxSynchronize)(); }));
  EXPECT_EQ(*result, 1);
}

TEST_F(Streams, APriorityIsClampedToTheRange) {
  int greatest = 0;
  int priority = 0;
  CUstream stream = nullptr;
  CUcontext context = nullptr;
  must(CU(cuCtxGetStreamPriorityRange)(nullptr, &greatest));
  must(CU(cuStreamCreateWithPriority)(&stream, 0, -99));
  EXPECT_OK(CU(cuStreamGetPriority)(stream, &priority));
  EXPECT_EQ(priority, greatest);
  EXPECT_OK(CU(cuStreamGetCtx)(stream, &context));
  EXPECT_EQ(context, current_context());
  EXPECT_OK(CU(cuStreamDestroy)(stream));
}

TEST_F(Streams, AHostFunctionHoldsUpLaterWork) {
  const Stream stream;
  std::atomic<int>* result = mapped_int();
  std::atomic<bool> released = false;
  const auto wait = [](void* flag) {
    while (!*static_cast<std::atomic<bool>*>(flag)) std::this_thread::yield();
  };
  must(CU(cuLaunchHostFunc)(stream, wait, &released));
  must(launch(kernel("store"), {.stream = stream}, result, 1));
  EXPECT_EQ(CU(cuStreamQuery)(stream), CUDA_ERROR_NOT_READY);
  EXPECT_EQ(*result, 0);
  released = true;
  EXPECT_OK(CU(cuStreamSynchronize)(stream));
  EXPECT_EQ(*result, 1);
}

TEST_F(Streams, AHostFunctionMayNotCallTheDriver) {
  const Stream stream;
  const DeviceArray<int> array(1);
  std::vector<CUresult> results;
  std::function<void()> body = [&] {
    CUdeviceptr memory = 0;
    results = {CU(cuMemAlloc)(&memory, 16), CU(cuMemFree)(array.address()), CU(cuStreamQuery)(stream)};
  };
  must(CU(cuLaunchHostFunc)(
      stream, [](void* call) { (*static_cast<std::function<void()>*>(call))(); }, &body));
  must(CU(cuStreamSynchronize)(stream));
  EXPECT_EQ(results, std::vector(3, CUDA_ERROR_NOT_PERMITTED));
}

TEST_F(Streams, ManyThreadsCanWorkAtOnce) {
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([thread] {
      use_device();
      for (int round = 0; round < 20; ++round) {
        const Stream stream;
        const DeviceArray<int> result(1);
        EXPECT_OK(run(kernel("store"), {.stream = stream}, result, thread * round));
        EXPECT_THAT(result.read(), ElementsAre(thread * round));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(Events, AWaitUsesTheRecordThatCameBeforeIt) {
  const Stream first;
  const Stream second;
  const Stream idle;
  const Event event;
  const DeviceArray<int> number(1);
  Gate gate(first);
  must(launch(kernel("append"), {.stream = first}, number, 1));
  must(CU(cuEventRecord)(event, first));
  must(CU(cuStreamWaitEvent)(second, event, 0));
  must(launch(kernel("append"), {.stream = second}, number, 2));
  EXPECT_EQ(CU(cuEventQuery)(event), CUDA_ERROR_NOT_READY);

  must(CU(cuEventRecord)(event, idle));
  EXPECT_OK(CU(cuEventSynchronize)(event));
  EXPECT_TRUE(gate.holds_up([&] { return CU(cuStreamSynchronize)(second); }));
  EXPECT_THAT(number.read(), ElementsAre(12));
}

TEST_F(Events, TimingNeedsTwoTimedEventsThatHaveHappened) {
  const Stream stream;
  const Event start;
  const Event end;
  const Event untimed(CU_EVENT_DISABLE_TIMING);
  float milliseconds = 0;
  EXPECT_OK(CU(cuEventQuery)(start));
  EXPECT_EQ(CU(cuEventElapsedTime)(&milliseconds, start, end), CUDA_ERROR_INVALID_HANDLE);

  must(CU(cuEventRecord)(untimed, stream));
  must(CU(cuEventRecord)(start, stream));
  Gate gate(stream);
  must(CU(cuEventRecord)(end, stream));
  EXPECT_EQ(CU(cuEventElapsedTime)(&milliseconds, start, end), CUDA_ERROR_NOT_READY);
  EXPECT_TRUE(gate.holds_up([&] { return CU(cuEventSynchronize)(end); }));
  EXPECT_OK(CU(cuEventElapsedTime)(&milliseconds, start, end));
  EXPECT_GT(milliseconds, 0);
  EXPECT_EQ(CU(cuEventElapsedTime)(&milliseconds, untimed, end), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(Streams, TheLegacyOneIsNotReadyWhileAPerThreadOneHasWork) {
  Gate gate(CU_STREAM_PER_THREAD);
  EXPECT_EQ(CU(cuStreamQuery)(CU_STREAM_LEGACY), CUDA_ERROR_NOT_READY);
  gate.open();
  EXPECT_OK(CU(cuStreamSynchronize)(CU_STREAM_LEGACY));
}

}  // namespace
}  // namespace tiller::test
