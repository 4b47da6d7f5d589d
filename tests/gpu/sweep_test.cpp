// Fails every allocation and every driver call of a whole scenario in turn.

#include <dlpack/dlpack.h>

#include <thread>

#include "gpu/fixture.hpp"
#include "tiller/driver.hpp"

namespace tiller::test {
namespace {

CUstream being_captured = nullptr;

Result<void> run_graphs(const Device& device, const Stream& stream, const LoadedModule& loaded,
                        const Buffer<float>& values) {
  TILLER_TRY_ASSIGN(const Graph graph, loaded.graph("twice"));
  TILLER_TRY(stream.launch(graph, {{"x", values}, {"by", 1.0f}}));
  TILLER_TRY(stream.launch(graph, {{"x", values}, {"by", 2.0f}}));

  TILLER_TRY_ASSIGN(const Kernel pick, loaded.kernel("pick"));
  TILLER_TRY_ASSIGN(const Stream recorder, device.create_stream());
  TILLER_TRY(recorder.begin_capture());
  being_captured = recorder.native();
  TILLER_TRY(recorder.launch(pick, kOneThread, values, 1, values));
  TILLER_TRY(recorder.add_callback([] {}));
  TILLER_TRY_ASSIGN(const Graph captured, recorder.end_capture());
  being_captured = nullptr;
  return stream.launch(captured);
}

Result<float> scenario(const Module& module) {
  TILLER_TRY_ASSIGN(const Runtime runtime, Runtime::create({.driver = driver_under_test()}));
  TILLER_TRY_ASSIGN(const Device device, runtime.device(0));
  TILLER_TRY_ASSIGN(const LoadedModule loaded, device.load(module));
  TILLER_TRY_ASSIGN(const Stream stream, device.create_stream());
  float host[2] = {0, 1};
  TILLER_TRY_ASSIGN(const auto values, stream.upload(host));
  TILLER_TRY(run_graphs(device, stream, loaded, values));

  TILLER_TRY_ASSIGN(const auto pooled, stream.allocate<float>(2));
  TILLER_TRY_ASSIGN(const auto weights, loaded.global<float>("weights"));
  TILLER_TRY(stream.copy(TILLER_TRY_VALUE(weights.slice(1, 3)), pooled));
  TILLER_TRY_ASSIGN(DLManagedTensor * tensor, to_dlpack(values));
  TILLER_TRY_ASSIGN(const View shared, from_dlpack(device, tensor).map_error([&](const Error& error) {
    tensor->deleter(tensor);
    return error;
  }));
  TILLER_TRY(stream.launch(TILLER_TRY_VALUE(loaded.kernel("add")), cover(2), pooled, shared, 2));
  TILLER_TRY(stream.add_callback([values] {}));
  TILLER_TRY(stream.record(TILLER_TRY_VALUE(device.create_event())));
  TILLER_TRY(stream.download(values, host, 20s));
  return host[0];
}

struct Case {
  Point point;
  bool persistent;
};

class Sweep : public ::testing::TestWithParam<Case> {};

// Whether the call that was made to fail was one that gives something back, which then stays with the driver.
bool spoils_clean_up(const std::string& function) {
  for (const char* part :
       {"Free", "Destroy", "Unload", "Release", "Pop", "EndCapture", "Push", "cuCtxGetId", "cuCtxGetCurrent"}) {
    if (function.find(part) != std::string::npos) return true;
  }
  return false;
}

TEST_P(Sweep, GivesAnErrorOrTheRightAnswerAndThenWorksAgain) {
  in_fresh_process([] {
    static std::atomic<long> blocks = 0;
    must(set_allocator({[](size_t size, void*) { return ++blocks, std::malloc(size); },
                        [](void* block, size_t, void*) { --blocks, std::free(block); }}));
    const auto [point, persistent] = GetParam();
    const Gpu gpu;  // Keeps the context, which is slow to make.
    const GraphBuilder builder = must(GraphBuilder::create(gpu.loaded.module(), "twice"));
    for (int i = 0; i < 2; ++i)
      must(builder.add_step({.kernel = "increment", .arguments = {"x", "by"}, .cover = {"x"}}));
    const Module module = must(builder.finish());
    const long blocks_before = blocks;

    testing::Fault fault{.point = point, .status = CUDA_ERROR_OUT_OF_MEMORY, .persistent = persistent};
    for (;; ++fault.nth) {
      const long objects_before = live();
      std::string failed;
      {
        const auto injection = must(testing::inject(fault));
        const Result<float> outcome = scenario(module);
        failed = injection.first_failed();
        EXPECT_THAT(outcome, ::testing::AnyOf(IsOkAndHolds(9), FailsWith(Code::kOutOfMemory, HasSubstr(__FILE__))))
            << fault.nth << " " << failed;
      }
      if (failed.empty()) break;
      // With every driver call failing, the capture could not be ended, nor its stream destroyed.
      if (CUgraph graph = nullptr; CUstream stranded = std::exchange(being_captured, nullptr)) {
        if (point == Point::kDriver && persistent) ignore(TILLER_CU(gpu.device, cuStreamEndCapture)(stranded, &graph));
      }
      // Where the stream could not be waited for, its callback may be pending. An allocation destroys what that drops.
      for (int i = 0; i < 5000 && blocks != blocks_before; ++i, std::this_thread::sleep_for(1ms)) {
        ASSERT_OK(gpu.device.allocate<int>(0));
      }
      ASSERT_EQ(blocks, blocks_before) << fault.nth << " " << failed;
      if (point == Point::kAllocation || (!persistent && !spoils_clean_up(failed))) {
        ASSERT_EQ(live(), objects_before) << fault.nth << " " << failed;
      }
    }
    EXPECT_GT(fault.nth, 30);
    std::fprintf(stdout, "%lu fault points\n", fault.nth - 1);
    EXPECT_THAT(scenario(module), IsOkAndHolds(9));
  });
}

INSTANTIATE_TEST_SUITE_P(, Sweep,
                         ::testing::Values(Case{Point::kAllocation, false}, Case{Point::kAllocation, true},
                                           Case{Point::kDriver, false}, Case{Point::kDriver, true}),
                         [](const auto& test) {
                           return std::string(test.param.point == Point::kDriver ? "DriverCalls" : "Allocations") +
                                  (test.param.persistent ? "FromThenOn" : "Once");
                         });

}  // namespace
}  // namespace tiller::test
