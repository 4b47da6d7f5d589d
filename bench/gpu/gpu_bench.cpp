// Tiller beside the raw driver calls, and checked kernels beside unchecked ones, on NVIDIA's driver. With no GPU it
// exits with 77, as a skip: an emulator's times say nothing.

#include <benchmark/benchmark.h>
#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "side_by_side.hpp"
#include "tiller/detail/native_call.hpp"
#include "tiller/tiller.hpp"

namespace tiller::bench {
namespace {

constexpr const char* kSource = R"(
#include <tiller/device.cuh>
using tiller::Array;

__global__ void axpy(float a, const float* x, float* y, int n) {
  if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x];
}
__global__ void gather(Array<const float, 1> from, Array<const int, 1> at, Array<float, 1> to) {
  const long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x;
  if (i < to.size()) to(i) = from(at(i));
}
__global__ void checked_gather(tiller::Checks checks, Array<const float, 1> from, Array<const int, 1> at, Array<float, 1> to) {
  const long long i = blockIdx.x * (long long)blockDim.x + threadIdx.x;
  if (i < to.size()) to(i) = from.at(checks, at(i));
})";

constexpr int kLaunches = 200;
constexpr LaunchShape kSmall{.grid = 1, .block = 32};

#define RAW(name) reinterpret_cast<decltype(&name)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), TILLER_DETAIL_SYMBOL(name)))

struct Gpu {
  explicit Gpu(Device opened) : device(std::move(opened)) {}

  Device device;
  Module module = must(compile(device.runtime(), {.source = kSource, .targets = {device.target()}, .cache = false}));
  LoadedModule loaded = must(device.load(module));
  Kernel axpy = must(loaded.kernel("axpy"));
  Stream stream = must(device.create_stream());
  Buffer<float> x = must(stream.upload(std::vector<float>(32)));
  Buffer<float> y = must(stream.upload(std::vector<float>(32)));

  void launch_all() const {
    for (int i = 0; i < kLaunches; ++i) must(stream.launch(axpy, kSmall, 2.0f, x, y, 32));
  }
};

// main() has opened it.
const Gpu* gpu = nullptr;

// The host's time to issue the work. The stream is drained outside it.
template <class Work>
auto issuing(Work work) {
  return [work] {
    const double seconds = seconds_for(work);
    must(gpu->stream.wait());
    return seconds;
  };
}

// The raw calls need the context to be current. With `current` 0, Tiller's are made without, and must push and pop it.
void launch(benchmark::State& state) {
  const auto raw_launch = RAW(cuLaunchKernel);
  const auto raw = issuing([&, function = gpu->axpy.native(), stream = gpu->stream.native()] {
    float a = 2;
    float* pointers[] = {gpu->x.native(), gpu->y.native()};
    int n = 32;
    void* arguments[] = {&a, &pointers[0], &pointers[1], &n};
    for (int i = 0; i < kLaunches; ++i) raw_launch(function, 1, 1, 1, 32, 1, 1, 0, stream, arguments, nullptr);
  });
  const DeviceGuard guard = state.range(0) != 0 ? must(gpu->device.make_current()) : DeviceGuard();
  side_by_side(state, kLaunches, issuing([&] { gpu->launch_all(); }), [&] {
    const DeviceGuard for_raw = must(gpu->device.make_current());
    return raw();
  });
}
BENCHMARK(launch)->ArgName("current")->Arg(1)->Arg(0);

// From queuing a small kernel to its wait's return.
void launch_and_wait(benchmark::State& state) {
  const DeviceGuard guard = must(gpu->device.make_current());
  const auto raw_launch = RAW(cuLaunchKernel);
  const auto raw_wait = RAW(cuStreamSynchronize);
  float a = 2;
  float* pointers[] = {gpu->x.native(), gpu->y.native()};
  int n = 32;
  void* arguments[] = {&a, &pointers[0], &pointers[1], &n};
  const auto ours = [&] {
    must(gpu->stream.launch(gpu->axpy, kSmall, 2.0f, gpu->x, gpu->y, 32));
    must(gpu->stream.wait());
  };
  const auto raw = [&, function = gpu->axpy.native(), stream = gpu->stream.native()] {
    raw_launch(function, 1, 1, 1, 32, 1, 1, 0, stream, arguments, nullptr);
    raw_wait(stream);
  };
  side_by_side(
      state, 1, [&] { return seconds_for(ours); }, [&] { return seconds_for(raw); });
}
BENCHMARK(launch_and_wait);

void upload_1_mb(benchmark::State& state) {
  const DeviceGuard guard = must(gpu->device.make_current());
  const std::vector<float> host(250'000);
  const auto buffer = must(gpu->stream.upload(host));
  const auto raw_copy = RAW(cuMemcpyHtoDAsync);
  const auto raw_wait = RAW(cuStreamSynchronize);
  const auto raw = [&, stream = gpu->stream.native()] {
    raw_copy(reinterpret_cast<CUdeviceptr>(buffer.native()), host.data(), buffer.size_bytes(), stream);
    raw_wait(stream);
  };
  side_by_side(
      state, 1, [&] { return seconds_for([&] { must(gpu->stream.upload(host, buffer)); }); },
      [&] { return seconds_for(raw); });
}
BENCHMARK(upload_1_mb);

// 200 separate steps, whose arguments are all checked at each replay, beside the same launches issued singly.
void graph_replay(benchmark::State& state) {
  const GraphBuilder builder = must(GraphBuilder::create(gpu->module, "many"));
  for (int i = 0; i < kLaunches; ++i)
    must(builder.add_step({.kernel = "axpy", .arguments = {"a", "x", "y", "n"}, .shape = kSmall}));
  const Graph graph = must(must(gpu->device.load(must(builder.finish()))).graph("many"));
  const auto replay = [&] { must(gpu->stream.launch(graph, {{"a", 2.0f}, {"x", gpu->x}, {"y", gpu->y}, {"n", 32}})); };
  side_by_side(state, 1, issuing(replay), issuing([&] { gpu->launch_all(); }));
}
BENCHMARK(graph_replay);

// The GPU's own time for 16 million elements, with the indices in order or shuffled.
void checked_gather(benchmark::State& state) {
  std::vector<int> order(1 << 24);
  std::iota(order.begin(), order.end(), 0);
  if (state.range(0) != 0) std::shuffle(order.begin(), order.end(), std::mt19937(1));
  const Stream& stream = gpu->stream;
  const auto indices = must(stream.upload(order));
  const auto from = must(stream.upload(std::vector<float>(order.size())));
  const auto to = must(gpu->device.allocate<float>(order.size()));
  const Event start = must(gpu->device.create_event());
  const Event end = must(gpu->device.create_event());
  constexpr int kRuns = 10;
  const auto timed = [&](const char* name) {
    return [&, kernel = must(gpu->loaded.kernel(name))] {
      must(stream.record(start));
      for (int i = 0; i < kRuns; ++i) must(stream.launch(kernel, cover(order.size()), from, indices, to));
      must(stream.record(end));
      must(stream.wait());
      return must(end.seconds_since(start));
    };
  };
  side_by_side(state, kRuns, timed("checked_gather"), timed("gather"));
}
BENCHMARK(checked_gather)->ArgName("shuffled")->Arg(0)->Arg(1)->Iterations(50);

}  // namespace
}  // namespace tiller::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const auto device = tiller::must(tiller::Runtime::create({.driver = "libcuda.so.1"})).device(0);
  if (!device) {
    std::printf("needs a GPU: %s\n", device.error().message().data());
    return 77;
  }
  const tiller::bench::Gpu opened(*device);
  tiller::bench::gpu = &opened;
  benchmark::RunSpecifiedBenchmarks();
  tiller::bench::gpu = nullptr;
}
