// Faults, and objects that are dropped at awkward times. Most of these ruin their process, or need one set up for them.

#include <sys/wait.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <thread>

#include "gpu/fixture.hpp"
#include "tiller/driver.hpp"

namespace tiller::test {
namespace {

Result<void> provoke_fault(const Gpu& gpu, const Buffer<int>& buffer) {
  return gpu.stream.launch({gpu.kernel("write_at"), {"bad.cpp", 12}}, kOneThread, buffer, 1LL << 40);
}

TEST(Faults, NameWhereTheyWereNoticedAndTheLaunchesThatMayBeToBlame) {
  in_fresh_process([] {
    Gpu gpu;
    auto buffer = gpu.upload<int>({0});
    const Kernel nothing = gpu.kernel("nothing");
    ASSERT_OK(gpu.stream.launch({nothing, {"innocent.cpp", 1}}, kOneThread));
    ASSERT_OK(gpu.stream.wait());
    ASSERT_OK(provoke_fault(gpu, buffer));

    std::vector<int> host(1);
    const Result<void> first = gpu.stream.download(buffer, host, {}, {"copy.cpp", 20});
    EXPECT_THAT(first,
                FailsWith(CUDA_ERROR_ILLEGAL_ADDRESS,
                          AllOf(HasSubstr("error[TI_ERROR_DEVICE_LOST]"), HasSubstr("write_at, launched at bad.cpp:12"),
                                ::testing::ContainsRegex("noticed in cu[A-Za-z]*, at copy.cpp:20"),
                                HasSubstr("restart the process"), Not(HasSubstr("innocent")))));
    if (on_emulator()) {
      EXPECT_THAT(to_string(first.error()), ::testing::ContainsRegex("the driver's log says: .*kernels.cu:[0-9]+"));
    }
    EXPECT_TRUE(gpu.device.lost());
    EXPECT_THAT(gpu.device.allocate<int>(1),
                FailsWith(Code::kDeviceLost, ::testing::ContainsRegex("already lost.* at copy.cpp:20")));
    EXPECT_THAT(buffer.close(), FailsWith(Code::kDeviceLost));
    gpu.stream = {};
    gpu.loaded = {};
    EXPECT_THAT(gpu.diagnostics, ElementsAre()) << "destructors stay quiet";
  });
}

TEST(Faults, OnOneStreamAreTracedFromAnother) {
  in_fresh_process([] {
    const Gpu gpu;
    const Stream other = must(gpu.device.create_stream());
    const auto buffer = gpu.upload<int>({0});
    const Event after = must(gpu.device.create_event());
    Gate gate(gpu.stream);
    ASSERT_OK(provoke_fault(gpu, buffer));
    ASSERT_OK(gpu.stream.record(after));
    ASSERT_OK(other.wait_event(after));
    gate.open();
    EXPECT_THAT(other.wait(20s), FailsWith(Code::kDeviceLost, HasSubstr("write_at, launched at bad.cpp:12")));
  });
}

TEST(Faults, MentionACheckThatFailedBefore) {
  in_fresh_process([] {
    const Gpu gpu;
    const auto buffer = gpu.upload<int>({0});
    ASSERT_OK(gpu.stream.launch(gpu.kernel("require_positive"), kOneThread, -3));
    ASSERT_OK(provoke_fault(gpu, buffer));
    EXPECT_THAT(gpu.stream.wait(), FailsWith(Code::kDeviceLost, HasSubstr("-3 is not positive")));
  });
}

TEST(Faults, FreeTheClosureOfACallbackThatTheyStop) {
  in_fresh_process([] {
    Gpu gpu;
    const auto buffer = gpu.upload<int>({0});
    const auto ran = std::make_shared<bool>(false);
    Gate gate(gpu.stream);
    ASSERT_OK(provoke_fault(gpu, buffer));
    ASSERT_OK(gpu.stream.add_callback([ran] { *ran = true; }));
    gate.open();
    EXPECT_THAT(gpu.stream.wait(), FailsWith(Code::kDeviceLost));
    gpu.stream = {};
    for (int i = 0; i < 2000 && ran.use_count() > 1; ++i) std::this_thread::sleep_for(5ms);
    EXPECT_EQ(ran.use_count(), 1);
    EXPECT_FALSE(*ran);
  });
}

TEST(Faults, ThatAreNotDocumentedAsStickyCountWhenTheyPersist) {
  const Gpu gpu;
  {
    ASSIGN(const auto once, testing::inject({.point = FaultPoint::kDriver, .function = "cuMemAlloc", .status = 214}));
    EXPECT_THAT(gpu.device.allocate<int>(1), FailsWith(Code::kUnknown));
    EXPECT_FALSE(gpu.device.lost());
  }
  ASSIGN(const auto always, testing::inject({.point = FaultPoint::kDriver, .status = 214, .persistent = true}));
  EXPECT_THAT(gpu.device.allocate<int>(1), FailsWith(Code::kDeviceLost, HasSubstr("restart the process")));
  EXPECT_TRUE(gpu.device.lost());
}

TEST(Lifetimes, ADestructorsFailureGoesToTheHandlersAndCloseReturnsIt) {
  const Gpu gpu;
  auto closed = gpu.iota(1);
  auto dropped = gpu.iota(1);
  ASSIGN(const auto injection, testing::inject({FaultPoint::kDriver, "cuMemFree", 1, CUDA_ERROR_INVALID_VALUE, true}));
  EXPECT_THAT(closed.close(), FailsWith(CUDA_ERROR_INVALID_VALUE, HasSubstr("in cuMemFree, at " __FILE__)));
  EXPECT_THAT(gpu.diagnostics, ElementsAre());
  dropped = {};
  EXPECT_THAT(gpu.diagnostics, ElementsAre(HasSubstr("while freeing a buffer")));
  EXPECT_OK(closed.close());
}

TEST(Lifetimes, ObjectsMayBeDroppedInAnyOrderWithWorkPending) {
  const Gpu keeps_the_context;  // A GPU takes a good part of a second to make one.
  const Module module = keeps_the_context.loaded.module();
  const long before = live();
  std::vector<int> order = {0, 1, 2, 3, 4};
  do {
    Device device = must(make_runtime().device(0));
    Kernel add = must(must(device.load(module)).kernel("add"));
    Stream stream = must(device.create_stream());
    auto plain = must(device.allocate<float>(1000));
    auto pooled = must(must(device.create_stream()).allocate<float>(1000));
    ASSERT_OK(stream.add_callback([] { std::this_thread::sleep_for(200us); }));
    ASSERT_OK(stream.launch(add, cover(1000), plain, pooled, 1000));
    const std::function<void()> drop[] = {[&] { device = {}; }, [&] { add = {}; }, [&] { stream = {}; },
                                          [&] { plain = {}; }, [&] { pooled = {}; }};
    for (const int which : order) drop[which]();
    ASSERT_OK(keeps_the_context.device.reclaim());
    ASSERT_EQ(live(), before);
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(Lifetimes, ObjectsMayBeMadeUsedAndDroppedOnDifferentThreads) {
  in_fresh_process([] {
    setenv("TILLER_EMULATOR_DEVICES", "2", 1);
    Runtime runtime = make_runtime();
    const int ordinals[] = {0, must(runtime.device_count()) - 1};
    // Works on the first device with none current, and then on the last with the first current.
    const auto on_new_thread = [&](const auto& work) {
      std::thread([&] {
        const auto current = [&] {
          CUcontext context = nullptr;
          must(TILLER_CU(runtime, cuCtxGetCurrent)(&context));
          return context;
        };
        work(0);
        EXPECT_EQ(current(), nullptr);
        const Device first = must(runtime.device(0));
        const DeviceGuard guard = must(first.make_current());
        work(1);
        EXPECT_EQ(current(), first.native());
      }).join();
    };
    std::unique_ptr<Gpu> gpus[2];
    Buffer<float> values[2];
    on_new_thread([&](int i) { gpus[i] = std::make_unique<Gpu>(ordinals[i]), values[i] = gpus[i]->iota(2); });
    on_new_thread(
        [&](int i) { EXPECT_OK(gpus[i]->stream.launch(gpus[i]->kernel("increment"), cover(2), values[i], 1.0f)); });
    on_new_thread([&](int i) { EXPECT_THAT(gpus[i]->read(values[i]), ElementsAre(1, 2)); });
    on_new_thread([&](int i) { gpus[i].reset(), values[i] = {}; });
    runtime = {};
    EXPECT_EQ(live(), on_emulator() ? 0 : -1) << "every retain was released";
  });
}

TEST(Lifetimes, ManyThreadsMayShareADeviceAndAKernel) {
  const Gpu gpu;
  const Kernel pick = gpu.kernel("pick");
  const auto values = gpu.iota(8);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0; i < 30; ++i) {
        ASSIGN(const Stream stream, gpu.device.create_stream());
        ASSIGN(const auto out, gpu.device.allocate<float>(1));
        if (t == 0) must(stream.begin_capture());
        ASSERT_OK(stream.launch(pick, kOneThread, values, i % 10, out));
        if (t == 0) must(stream.launch(must(stream.end_capture())));
        ASSERT_EQ(stream.wait().has_value(), i % 10 < 8);
      }
    });
  }
}

TEST(Lifetimes, GlobalsAreDroppedQuietlyAfterTheDriverHasShutDown) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    // Made before the driver is opened, and so destroyed after its exit handler has run.
    static std::tuple<Runtime, Device, Kernel, Stream, Event, Graph, Buffer<float>, Buffer<float>> globals;
    static std::tuple<Module, LoadedModule, GraphBuilder, Buffer<float>, View> more;
    static std::optional<DeviceGuard> guard;
    static HandlerGuard listener;
    const Runtime runtime = make_runtime();
    must(runtime.attach(print_diagnostic)).release();
    const Device device = must(runtime.device(0));
    const Kernel kernel = must(must(device.load(test_kernels(runtime, device.target()))).kernel("require_positive"));
    const Stream stream = must(device.create_stream());
    must(stream.launch(kernel, kOneThread, 1));
    must(stream.wait());
    must(stream.begin_capture());
    must(stream.launch(kernel, kOneThread, 1));
    const Graph graph = must(stream.end_capture());
    globals = {runtime,
               device,
               kernel,
               stream,
               must(device.create_event()),
               graph,
               must(device.allocate<float>(1)),
               must(stream.allocate<float>(1))};
    const Module module = test_kernels(runtime, device.target());
    more = {module, must(device.load(module)), must(GraphBuilder::create(module, "g")),
            must(device.allocate<float>(1, Memory::kPinned)), must(device.allocate_pitched<float>(2, 2))};
    guard.emplace(must(device.make_current()));
    listener = must(runtime.attach([](const Diagnostic&) { return false; }));
  };
  EXPECT_EXIT((run(), std::exit(0)), ::testing::ExitedWithCode(0), "^$");
}

TEST(Lifetimes, AForkedChildGetsErrorsAndLeavesTheDriverAlone) {
  auto gpu = std::make_unique<Gpu>();
  auto values = gpu->iota(2);
  const pid_t child = fork();
  if (child == 0) {
    const auto counter = must(testing::inject({.point = FaultPoint::kDriver, .nth = 0}));
    const auto mentions_fork = [](const auto& result) {
      return !result && result.error().is(Code::kInvalidState) &&
             result.error().message().find("fork") != std::string::npos;
    };
    const bool refused = mentions_fork(gpu->stream.wait()) && mentions_fork(gpu->device.allocate<int>(1)) &&
                         mentions_fork(gpu->runtime.device_count()) && mentions_fork(make_runtime().device(0));
    values = {};
    gpu.reset();
    _exit(refused && counter.calls() == 0 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_THAT(gpu->read(values), ElementsAre(0, 1));
}

TEST(Lifetimes, ObjectsFromBeforeSomeoneElsesResetGiveErrorsAndAreNotFreedAgain) {
  in_fresh_process([] {
    auto old = std::make_unique<Gpu>();
    auto stale = old->iota(2);
    const auto mapped = must(old->device.allocate<int>(1, Memory::kMapped));
    const Runtime runtime = old->runtime;
    ASSERT_OK(TILLER_CU(runtime, cuDevicePrimaryCtxReset)(0));
    const auto was_reset = FailsWith(Code::kInvalidState, HasSubstr("has been reset"));
    EXPECT_THAT(old->stream.wait(), was_reset);
    EXPECT_THAT(mapped.host(), was_reset);
    EXPECT_THAT(to_dlpack(mapped), was_reset);

    const Device device = must(runtime.device(0));
    const Stream stream = must(device.create_stream());
    const auto fresh = must(stream.upload(std::vector<float>{5, 6}));
    EXPECT_THAT(old->stream.wait(), was_reset);
    EXPECT_THAT(stream.copy(stale, fresh), was_reset);
    EXPECT_THAT(stream.fill(stale, 0.0f), FailsWith(Code::kInvalidArgument, HasSubstr("reset")));
    ASSIGN(const auto frees, testing::inject({.point = FaultPoint::kDriver, .function = "cuMemFree", .nth = 0}));
    stale = {};
    old->stream = {};
    old->loaded = {};
    old->device = {};
    EXPECT_THAT(old->diagnostics, ElementsAre());
    EXPECT_EQ(frees.calls(), 0);
    std::vector<float> host(2);
    ASSERT_OK(stream.download(fresh, host));
    EXPECT_THAT(host, ElementsAre(5, 6));
  });
}

}  // namespace
}  // namespace tiller::test
