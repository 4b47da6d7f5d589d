// How much slower the emulator runs three classic kernels than the same loops compiled for the CPU at -O2.
//
// Each iteration runs both, one after the other, and reads the process's CPU time, so a busy machine slows the two
// alike. The `slowdown` counter is the ratio.
#include <benchmark/benchmark.h>

#include <ctime>
#include <vector>

#include "emulator/support/kernels.hpp"

namespace tiller::test {
namespace {

constexpr char kKernels[] = R"(
extern "C" __global__ void add(const float* a, const float* b, float* sum, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

extern "C" __global__ void multiply(const float* a, const float* b, float* product, int n) {
  __shared__ float tile_a[16][16], tile_b[16][16];
  const int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    tile_a[y][x] = a[row * n + start + x];
    tile_b[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += tile_a[y][k] * tile_b[k][x];
    __syncthreads();
  }
  product[row * n + column] = sum;
}

// One element for each thread, and a tree in shared memory: nearly all barriers and branches.
extern "C" __global__ void reduce(const float* values, float* sums, int n) {
  __shared__ float partial[256];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  partial[threadIdx.x] = i < n ? values[i] : 0;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
})";

constexpr int kLength = 1 << 20;
constexpr int kSide = 256;

[[gnu::noinline]] void add(const float* a, const float* b, float* sum, int n) {
  for (int i = 0; i < n; ++i) sum[i] = a[i] + b[i];
}

[[gnu::noinline]] void multiply(const float* a, const float* b, float* product, int n) {
  for (int row = 0; row < n; ++row) {
    for (int column = 0; column < n; ++column) {
      float sum = 0;
      for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
      product[row * n + column] = sum;
    }
  }
}

[[gnu::noinline]] void reduce(const float* values, float* sums, int n) {
  for (int block = 0; block < n / 256; ++block) {
    float sum = 0;
    for (int i = 0; i < 256; ++i) sum += values[block * 256 + i];
    sums[block] = sum;
  }
}

// Small whole numbers, so that the order of additions does not matter.
std::vector<float> numbers(size_t count, size_t period) {
  std::vector<float> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<float>(i % period);
  return values;
}

template <typename Work>
double cpu_seconds(Work work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

// `loop` and `kernel` each take two inputs of `inputs` elements, and an output of `outputs`.
template <typename Loop, typename Kernel>
void compare(benchmark::State& state, size_t inputs, size_t outputs, Loop loop, Kernel kernel) {
  static const Module module(kKernels);
  const std::vector<float> a = numbers(inputs, 7), b = numbers(inputs, 11);
  std::vector<float> out(outputs);
  const DeviceArray<float> device_a(a), device_b(b), device_out(outputs);
  double native = 0;
  double emulated = 0;
  for ([[maybe_unused]] auto iteration : state) {
    native += cpu_seconds([&] { loop(a.data(), b.data(), out.data()); });
    const double seconds = cpu_seconds([&] { must(kernel(module, device_a, device_b, device_out)); });
    state.SetIterationTime(seconds);
    emulated += seconds;
  }
  if (device_out.read() != out) state.SkipWithError("the kernel and the loop disagree");
  state.counters["loop_ms"] = benchmark::Counter(native * 1000, benchmark::Counter::kAvgIterations);
  state.counters["slowdown"] = emulated / native;
}

void vector_add(benchmark::State& state) {
  compare(
      state, kLength, kLength, [](auto a, auto b, auto out) { add(a, b, out, kLength); },
      [](auto& module, auto& a, auto& b, auto& out) {
        return module.run("add", {{kLength / 256}, {256}}, a, b, out, kLength);
      });
}

void tiled_matrix_product(benchmark::State& state) {
  compare(
      state, kSide * kSide, kSide * kSide, [](auto a, auto b, auto out) { multiply(a, b, out, kSide); },
      [](auto& module, auto& a, auto& b, auto& out) {
        return module.run("multiply", {{kSide / 16, kSide / 16}, {16, 16}}, a, b, out, kSide);
      });
}

void reduction(benchmark::State& state) {
  compare(
      state, kLength, kLength / 256, [](auto a, auto, auto out) { reduce(a, out, kLength); },
      [](auto& module, auto& a, auto&, auto& out) {
        return module.run("reduce", {{kLength / 256}, {256}}, a, out, kLength);
      });
}

BENCHMARK(vector_add)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(tiled_matrix_product)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(reduction)->UseManualTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tiller::test
