// Creates, uses and destroys, over and over and with failures, and checks that the process does not grow.
// TILLER_STRESS_SCALE=N makes the runs N times as long.

#include <malloc.h>
#include <unistd.h>

#include <fstream>

#include "support/sanitizers.h"
#include "support/testing.hpp"
#include "sweep/stage.hpp"
#include "tiller/tiller.h"
#include "tiller/tiller.hpp"

namespace tiller::test {
namespace {

long resident_bytes() {
  malloc_trim(0);
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;  // The second number.
  return pages * sysconf(_SC_PAGESIZE);
}

class FlatMemory : public ::testing::Test {
 protected:
  void SetUp() override {
    stage.reset_files();
    ASSERT_TRUE(stage.run(build_in_cpp).outcome.finished);
  }

  // Runs `round(index)` that many times for pools to fill, among them the emulator's of freed memory. Then it
  // measures over as many again, times the scale.
  template <class Round>
  void expect_flat(long rounds, const Round& round) {
    constexpr long kListsThatMayGrow = 4 << 10;  // With the most work that happened to be pending at once.
    constexpr long kResidentNoise = 4 << 20;
    const char* scale = std::getenv("TILLER_STRESS_SCALE");
    const long measured = rounds * (scale != nullptr ? std::atol(scale) : 1);
    const long threads = stage.threads();

    long index = 0;
    const auto run = [&](long count) {
      for (const long end = index + count; index < end && !HasFailure(); ++index) round(index);
      EXPECT_LE(stage.threads(threads), threads);
      return std::pair(stage.census(), resident_bytes());
    };
    const auto [before, resident_before] = run(rounds);
    auto [after, resident_after] = run(measured);
    std::printf(
        "over %ld rounds: from %ld to %ld bytes allocated, %ld to %ld driver objects, %ld to %ld KiB resident\n",
        measured, before.bytes, after.bytes, before.driver_objects, after.driver_objects, resident_before >> 10,
        resident_after >> 10);

    EXPECT_LE(std::exchange(after.bytes, before.bytes), before.bytes + kListsThatMayGrow);
    EXPECT_EQ(after, before);
    // A sanitizer holds freed memory back.
    if (!SANITIZED) {
      EXPECT_LE(resident_after, resident_before + kResidentNoise);
    }
  }

  const Stage stage;
};

TEST_F(FlatMemory, OverWholeProgramsThatOftenFail) {
  // No call that gives something back to the driver is failed, since that has to leak.
  const testing::Fault faults[] = {{.point = FaultPoint::kAllocation},
                                   {.point = FaultPoint::kAllocation, .persistent = true},
                                   {.point = FaultPoint::kNvrtc},
                                   {.point = FaultPoint::kFile},
                                   {.point = FaultPoint::kDriver, .function = "cuMemAlloc"},
                                   {.point = FaultPoint::kDriver, .function = "cuLaunchKernel"}};
  long finished = 0;
  long failed = 0;
  expect_flat(120, [&](long index) {
    testing::Fault fault = faults[index % std::size(faults)];
    fault.nth = index / std::size(faults) * 7 % (fault.point == FaultPoint::kDriver ? 5 : 599);
    stage.reset_files();
    for (const Scenario scenario : {build_in_cpp, build_in_c, run_in_cpp, run_in_c}) {
      ++(stage.run(scenario, fault).outcome.finished ? finished : failed);
    }
  });
  EXPECT_GT(finished, 50);
  EXPECT_GT(failed, 50);
}

TEST_F(FlatMemory, OverKernelsThatAllHaveDifferentNames) {
  expect_flat(1000, [&](long index) {
    const std::string name = "generated_" + std::to_string(index);
    const std::string ptx = ".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry " + name + "() { ret; }\n";
    ASSERT_OK(must(stage.device.load(must(Module::from_image(std::as_bytes(std::span(ptx)))))).kernel(name));
  });
}

TEST_F(FlatMemory, OverTheObjectsOfOneLongLivedDevice) {
  ASSIGN(const Module module, Module::open(stage.module_path()));
  ASSIGN(const LoadedModule loaded, stage.device.load(module));
  ASSIGN(const Stream lasting, stage.device.create_stream());
  expect_flat(1000, [&](long index) {
    ASSIGN(const HandlerGuard guard, stage.runtime.attach([](const Diagnostic&) { return true; }));
    ASSIGN(const Stream stream, index % 2 == 0 ? stage.device.create_stream() : lasting);
    ASSIGN(const Buffer<float> values, index % 3 == 0 ? stream.allocate<float>(32) : stage.device.allocate<float>(32));
    ASSIGN(const Graph twice, loaded.graph("twice"));
    ASSERT_OK(stream.launch(twice, {{"x", values}, {"by", 1.0f}}));

    ASSIGN(const Kernel expect_even, loaded.kernel("expect_even"));
    ASSERT_OK(stream.begin_capture());
    ASSERT_OK(stream.launch(expect_even, cover(1), 1));
    ASSIGN(const Graph captured, stream.end_capture());
    ASSERT_OK(stream.launch(captured));
    ASSERT_OK(stream.add_callback([values] {}));
    ASSIGN(const Event event, stage.device.create_event());
    ASSERT_OK(stream.record(event));

    EXPECT_THAT(stream.wait(), FailsWith(Code::kKernelCheckFailed));
    EXPECT_THAT(loaded.kernel("missing " + std::to_string(index)), FailsWith(Code::kNameNotFound));
    EXPECT_THAT(stage.device.allocate<char>(size_t{1} << 50), FailsWith(Code::kOutOfMemory));
  });
}

TEST_F(FlatMemory, OverTheHandlesOfOneLongLivedDevice) {
  const TiRuntimeOptions options = {.driver = driver_under_test().data()};
  TiRuntime runtime = nullptr;
  TiDevice device = nullptr;
  TiModule module = nullptr;
  ti_runtime_create(&options, &runtime);
  ti_runtime_get_device(runtime, 0, &device);
  ti_module_open(stage.module_path().c_str(), &module);

  expect_flat(500, [&](long index) {
    TiLoadedModule loaded = nullptr;
    TiKernel kernel = nullptr;
    TiStream stream = nullptr;
    TiBuffer buffer = nullptr;
    TiErrorObject error = nullptr;
    ti_device_load(device, module, &loaded);
    ti_loaded_module_get_kernel(loaded, "expect_even", &kernel);
    ti_stream_create(device, nullptr, &stream);
    ti_device_allocate(device, TI_TYPE_F32, 32, index % 2 == 0 ? TI_MEMORY_DEVICE : TI_MEMORY_PINNED, &buffer);
    const TiLaunchShape shape = ti_shape_cover(1, 1, 1);
    const TiArgument odd = ti_argument_i32(1);
    ti_kernel_launch(kernel, stream, &shape, &odd, 1);
    ASSERT_EQ(ti_get_first_error(nullptr, nullptr), TI_ERROR_SUCCESS);

    EXPECT_EQ(ti_stream_wait(stream, TI_FOREVER), TI_ERROR_KERNEL_CHECK_FAILED);
    EXPECT_EQ(ti_error_object_take(&error), TI_ERROR_SUCCESS);
    for (const TiError code : {ti_error_object_destroy(error), ti_loaded_module_destroy(loaded),
                               ti_kernel_destroy(kernel), ti_buffer_destroy(buffer), ti_stream_destroy(stream)}) {
      EXPECT_EQ(code, TI_ERROR_SUCCESS);
    }
    EXPECT_EQ(ti_stream_wait(stream, TI_FOREVER), TI_ERROR_INVALID_ARGUMENT);
    ti_set_last_error(TI_ERROR_SUCCESS, nullptr);
  });

  ti_module_destroy(module);
  ti_device_destroy(device);
  ti_runtime_destroy(runtime);
  EXPECT_EQ(ti_get_first_error(nullptr, nullptr), TI_ERROR_SUCCESS);
}

}  // namespace
}  // namespace tiller::test
