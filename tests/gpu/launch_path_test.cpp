// What a launch does at the edges of its checks, and what it costs the thread that makes it.

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <functional>

#include "gpu/fixture.hpp"
#include "support/sanitizers.h"
#include "tiller/driver.hpp"

namespace tiller::test {
namespace {

class LaunchPath : public GpuTest {
 protected:
  // While this is in force, a launch that passes its checks gives kAccepted, and runs nothing.
  static constexpr CUresult kAccepted = CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  static testing::Injection refuse_launches() {
    return must(testing::inject({FaultPoint::kDriver, "cuLaunchKernel", 1, kAccepted, true}));
  }
};

TEST_F(LaunchPath, TakesEachSizeUpToItsLimitAndNeverCutsALargerOne) {
  const Buffer<unsigned> out = upload<unsigned>({0, 0, 0, 0, 0, 0});
  const Kernel dimensions = kernel("dimensions");
  const uint64_t limits[] = {INT32_MAX, 65535, 65535, 1024, 1024, 64, dimensions.attributes().max_dynamic_shared_bytes};
  const testing::Injection refusal = refuse_launches();
  for (size_t field = 0; field < std::size(limits); ++field) {
    const auto launch_with = [&](uint64_t size) {
      LaunchShape shape = kOneThread;
      uint64_t* const fields[] = {&shape.grid.x,  &shape.grid.y,  &shape.grid.z,      &shape.block.x,
                                  &shape.block.y, &shape.block.z, &shape.shared_bytes};
      *fields[field] = size;
      return stream.launch(dimensions, shape, out);
    };
    EXPECT_THAT(launch_with(limits[field]), FailsWith(kAccepted)) << field;
    for (const uint64_t size : {limits[field] + 1, (uint64_t{1} << 32) + 1, UINT64_MAX}) {
      EXPECT_THAT(launch_with(size), FailsWith(Code::kArgumentOutOfRange)) << field << " is " << size;
    }
    if (field < 6) {
      EXPECT_THAT(launch_with(0), FailsWith(Code::kArgumentOutOfRange)) << field;
    }
  }
}

TEST_F(LaunchPath, JudgesEachKindOfArgumentForAPointerAndForAnInteger) {
  const Buffer<float> floats = iota(4);
  const AnyBuffer read_only = floats.read_only();
  const AnyBuffer empty;
  const AnyBuffer ints = must(floats.reinterpret<int>());
  const AnyBuffer pinned = must(device.allocate<float>(4, Memory::kPinned));
  const AnyBuffer mapped = must(device.allocate<float>(4, Memory::kMapped));
  const View strided = must(View(floats).slice(0, 0, 4, 2));
  // For add(const float*, float*, int): '+' is accepted, 'r' out of range, 'n' null and '-' invalid.
  const std::pair<Argument, std::string_view> cases[] = {{1, "--+"},
                                                         {uint8_t{255}, "--+"},
                                                         {int16_t{-1}, "--+"},
                                                         {UINT32_MAX, "--r"},
                                                         {int64_t{1} << 40, "--r"},
                                                         {__int128_t{-5}, "--+"},
                                                         {1.0F, "---"},
                                                         {1.0, "---"},
                                                         {true, "---"},
                                                         {nullptr, "++-"},
                                                         {floats, "++-"},
                                                         {read_only, "+--"},
                                                         {empty, "nnn"},
                                                         {ints, "---"},
                                                         {pinned, "---"},
                                                         {mapped, "++-"},
                                                         {strided, "---"}};
  const Kernel add = kernel("add");
  const testing::Injection refusal = refuse_launches();
  for (const auto& [candidate, expected] : cases) {
    std::string seen;
    for (size_t index = 0; index < 3; ++index) {
      Argument arguments[] = {floats, floats, 4};
      arguments[index] = candidate;
      const Error error = stream.launch_list(add, kOneThread, arguments).error();
      seen += error.is(kAccepted)                   ? '+'
              : error.is(Code::kArgumentOutOfRange) ? 'r'
              : error.is(Code::kArgumentNull)       ? 'n'
              : error.is(Code::kInvalidArgument)    ? '-'
                                                    : '?';
    }
    EXPECT_EQ(seen, expected) << "case " << &candidate - &cases[0].first;
  }
}

TEST_F(LaunchPath, GivesTheKernelItsShapeWhetherOrNotTheDeviceIsCurrent) {
  const Buffer<unsigned> out = upload<unsigned>({0, 0, 0, 0, 0, 0});
  for (const unsigned current : {0, 1}) {
    const DeviceGuard guard = current != 0 ? must(device.make_current()) : DeviceGuard();
    ASSERT_OK(stream.launch(kernel("dimensions"), {.grid = {2, 3, 4 + current}, .block = {7, 6, 1}}, out));
    EXPECT_THAT(read<unsigned>(out), ElementsAre(2, 3, 4 + current, 7, 6, 1));
    ASSERT_OK(stream.launch(kernel("dimensions"), cover(512 + current), out));
    EXPECT_THAT(read<unsigned>(out), ElementsAre(2 + current, 1, 1, 256, 1, 1));
  }
}

TEST_F(LaunchPath, WorksUnderAGuardWhoseContextSomeoneHasReplaced) {
  const DeviceGuard guard = must(device.make_current());
  CUcontext popped = nullptr;
  ASSERT_OK(TILLER_CU(runtime, cuCtxPopCurrent)(&popped));
  EXPECT_THAT(read(iota(2)), ElementsAre(0, 1));
  ASSERT_OK(TILLER_CU(runtime, cuCtxPushCurrent)(popped));
}

TEST(LaunchPathOnTheCurrentDevice, IsNamedAfterAFaultAndThenRefused) {
  in_fresh_process([] {
    const Gpu gpu;
    const Kernel scale = gpu.kernel("scale");
    const Buffer<float> none = must(gpu.device.allocate<float>(0));
    const DeviceGuard guard = must(gpu.device.make_current());
    ASSERT_OK(gpu.stream.launch({scale, {"bad.cpp", 12}}, kOneThread, 2.0F, none, size_t{1}));
    EXPECT_THAT(gpu.stream.wait(), FailsWith(Code::kDeviceLost, HasSubstr("scale, launched at bad.cpp:12")));
    EXPECT_THAT(gpu.stream.launch({scale, {"next.cpp", 13}}, kOneThread, 2.0F, none, size_t{0}),
                FailsWith(Code::kDeviceLost, ::testing::ContainsRegex("already lost.*next.cpp:13")));
  });
}

TEST_F(LaunchPath, IsRefusedInAHostCallback) {
  const Kernel nothing = kernel("nothing");
  Code code = Code::kSuccess;
  ASSERT_OK(stream.add_callback([&] {
    const Result<void> launched = stream.launch(nothing, kOneThread);
    if (!launched) code = launched.error().code();
  }));
  ASSERT_OK(stream.wait());
  EXPECT_EQ(code, Code::kInvalidState);
}

// The bytes of stack that `work` touches, beyond those of a thread that does nothing.
size_t stack_used_by(std::function<void()> work) {
  const auto touched = [](std::function<void()> body) {
    constexpr size_t kSize = 1 << 20;
    auto* stack = static_cast<char*>(mmap(nullptr, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    std::fill_n(stack, kSize, 'x');
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, kSize);
    // The count is taken before the thread ends, which uses stack of its own.
    size_t untouched = 0;
    std::function<void()> measured = [&] {
      body();
      while (stack[untouched] == 'x') ++untouched;
    };
    pthread_t thread{};
    pthread_create(
        &thread, &attributes,
        [](void* self) -> void* { return (*static_cast<std::function<void()>*>(self))(), nullptr; }, &measured);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    munmap(stack, kSize);
    return kSize - untouched;
  };
  work();  // Binding a function at its first call takes kilobytes.
  return touched(std::move(work)) - touched([] {});
}

TEST_F(LaunchPath, AndEveryOtherCallFitTheStackThatTheManualStates) {
  SKIP_UNLESS_EMULATOR("NVIDIA's driver uses stack of its own");
#if SANITIZED || !defined(NDEBUG)
  GTEST_SKIP() << "needs an optimised build with no sanitizer";
#endif
  const auto values = iota(4);
  const Kernel scale = kernel("scale");
  const Module module = loaded.module();
  const Kernel failing = kernel("require_positive");
  GraphBuilder builder = must(GraphBuilder::create(module, "g"));
  must(builder.add_step({.kernel = "scale", .arguments = {"by", "values", "n"}, .cover = {"n"}}));
  const Module with_graph = must(builder.finish());
  const size_t drivers_own = stack_used_by([&, launch = TILLER_CU(device, cuLaunchKernel)] {
    float factor = 2;
    const float* address = values.native();
    int count = 4;
    void* arguments[] = {&factor, &address, &count};
    must(launch(scale.native(), 1, 1, 1, 4, 1, 1, 0, stream.native(), arguments, nullptr));
  });
  const size_t usual = stack_used_by([&] { must(stream.launch(scale, cover(4), 2.0f, values, 4)); });
  const size_t most = stack_used_by([&] {
    ignore(stream.launch(scale, cover(4), 2.0, values, 4));
    ignore(make_runtime().device(0));
    ignore(must(Runtime::create({.driver = "/no/such/driver.so"})).device(0));
    ignore(must(Runtime::create()).nvrtc());
    ignore(device.allocate<char>(size_t{1} << 50));
    ignore(loaded.kernel("scael"));
    ignore(stream.launch(failing, kOneThread, 0).and_then([&] { return stream.wait(); }));
    ignore(Module::from_bytes(with_graph.bytes()));
    must(stream.launch(must(must(device.load(with_graph)).graph("g")), {{"by", 1.0f}, {"values", values}, {"n", 4}}));
    ignore(compile(runtime, {.source = "__global__ void k() { missing(); }"}));
    ignore(compile(runtime, {.source = "__global__ void k() {}", .cache = false}));
  });
  std::printf("stack: %zu bytes for a launch, %zu for a raw one, and %zu at most\n", usual, drivers_own, most);
  EXPECT_LT(usual, drivers_own + 1024);
  EXPECT_LT(most, 32768);
}

}  // namespace
}  // namespace tiller::test
