// What CUDA C++ compiles to: control flow, calls, every state space, and the functions that the driver provides.
#include <array>

#include "emulator/support/testing.hpp"

namespace tiller::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

template <typename Value>
std::vector<int> tabulate(int count, Value value) {
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) values[i] = value(i);
  return values;
}

// The same source gives very different PTX with and without optimisation.
class Language : public testing::TestWithParam<bool> {
 protected:
  static Module compile(const std::string& source) {
    return Module("#define KERNEL extern \"C\" __global__ void\n" + source,
                  GetParam() ? std::vector<std::string>{"-G"} : std::vector<std::string>{});
  }

  // Runs `k(int* out)`, with one element for each thread of one block.
  static std::vector<int> results_of(const std::string& source, unsigned threads, unsigned shared = 0) {
    const DeviceArray<int> out(threads);
    must(compile(source).run("k", {.block = {threads}, .shared = shared}, out));
    return out.read();
  }
};

INSTANTIATE_TEST_SUITE_P(, Language, testing::Bool(),
                         [](const auto& test) { return test.param ? "Debug" : "Optimised"; });

TEST_P(Language, EveryThreadOfAThreeDimensionalGridRunsOnce) {
  const Module module = compile(R"(KERNEL k(int* out) {
    int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    int i = block * blockDim.x * blockDim.y * blockDim.z + thread;
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    out[i] += i + (lane == thread % warpSize);
  })");
  const DeviceArray<int> out(24 * 105);
  must(module.run("k", {{2, 3, 4}, {7, 5, 3}}, out));
  EXPECT_EQ(out.read(), tabulate(24 * 105, [](int i) { return i + 1; }));
}

TEST_P(Language, ThreadsLeaveALoopAtDifferentTimes) {
  const auto collatz = [](int i) {
    int steps = 0;
    for (int n = i + 1; n != 1; ++steps) n = n % 2 != 0 ? 3 * n + 1 : n / 2;
    return steps;
  };
  EXPECT_EQ(results_of(R"(KERNEL k(int* out) {
    int steps = 0;
    for (int n = threadIdx.x + 1; n != 1; ++steps) { if (n % 2) n = 3 * n + 1; else n /= 2; }
    out[threadIdx.x] = steps;
  })",
                       100),
            tabulate(100, collatz));
}

TEST_P(Language, RecursionKeepsEachThreadsFramesApart) {
  constexpr int kFibonacci[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34};
  EXPECT_EQ(results_of(R"(
    __device__ __noinline__ void fibonacci(int n, int* result) {
      if (n < 2) { *result = n; return; }
      int parts[2];
      for (int i = 0; i < 2; ++i) fibonacci(n - 1 - i, &parts[i]);
      *result = parts[0] + parts[1];
    }
    KERNEL k(int* out) { fibonacci(threadIdx.x % 10, out + threadIdx.x); })",
                       40),
            tabulate(40, [&](int i) { return kFibonacci[i % 10]; }));
}

TEST_P(Language, FunctionPointersAndVirtualCallsDivergeWithinAWarp) {
  EXPECT_THAT(results_of(R"(
    __device__ int twice(int x) { return 2 * x; }
    __device__ int square(int x) { return x * x; }
    __device__ int (*table[])(int) = {twice, square};
    struct Shape { __device__ virtual int sides() const = 0; };
    struct Triangle : Shape { __device__ int sides() const override { return 3; } };
    struct Square : Shape { __device__ int sides() const override { return 4; } };
    __device__ __noinline__ int sides(const Shape& shape) { return shape.sides(); }
    KERNEL k(int* out) {
      Triangle triangle;
      Square box;
      const Shape* shapes[] = {&triangle, &box};
      out[threadIdx.x] = table[threadIdx.x % 2](sides(*shapes[threadIdx.x / 2]));
    })",
                         4),
              ElementsAre(6, 9, 8, 16));
}

TEST_P(Language, StructsPassByValueToKernelsAndFunctions) {
  struct Record {
    char tag;
    double scale;
    short values[5];
  };
  const Module module = compile(R"(
    struct Record { char tag; double scale; short values[5]; };
    __device__ __noinline__ Record bump(Record r, int i) { r.values[i] += r.tag; return r; }
    __device__ __noinline__ int pick(const Record& r, int i) { return r.values[i]; }
    KERNEL k(signed char first, Record r, const __grid_constant__ Record fixed, int* out) {
      const int i = threadIdx.x;
      out[i] = first + bump(r, i).values[i] * r.scale + r.values[4 - i] + pick(fixed, i);
    })");
  const Record record = {3, 10, {1, -2, 3, -4, 5}};
  const DeviceArray<int> out(5);
  must(module.run("k", {.block = {5}}, static_cast<signed char>(-100), record, record, out));
  EXPECT_THAT(out.read(), ElementsAre(-54, -96, -34, -116, -14));
}

TEST_P(Language, VariablesStartWithTheirInitialisers) {
  EXPECT_THAT(results_of(R"(
    __device__ int partial[6] = {7, 8, 9};
    __device__ int* third = partial + 2;
    __constant__ float grid[2][2] = {{1.5f}, {2.5f, -3.0f}};
    struct __attribute__((packed)) Packed { char c; int* p; };
    __device__ Packed packed = {1, partial + 1};
    __device__ const char* word = "tiller";
    KERNEL k(int* out) {
      int* unaligned;
      memcpy(&unaligned, (char*)&packed + 1, sizeof unaligned);
      int values[] = {partial[5], *third, int(grid[out[2]][1]), int(grid[1][out[3] + 1]), *unaligned, word[2]};
      out[threadIdx.x] = values[threadIdx.x] + 1;
    })",
                         6),
              ElementsAre(1, 10, 1, -2, 9, 'l' + 1));
}

TEST_P(Language, OnePointerReachesGlobalSharedLocalAndConstantMemory) {
  EXPECT_THAT(results_of(R"(
    __constant__ int fixed = 400;
    __device__ int global = 100;
    __device__ __noinline__ int read(const int* p) {
      return *p + __isGlobal(p) * (*p == 100) + 2 * __isShared(p) + 3 * __isLocal(p) + 4 * __isConstant(p);
    }
    KERNEL k(int* out) {
      __shared__ int shared;
      int local = 300;
      shared = 200;
      __syncthreads();
      const int* places[] = {&global, &shared, &local, &fixed};
      out[threadIdx.x] = read(places[threadIdx.x]);
    })",
                         4),
              ElementsAre(101, 202, 303, 404));
}

TEST_P(Language, StaticAndDynamicSharedMemoryAreSeparate) {
  EXPECT_EQ(results_of(R"(
    __shared__ int outer[96];
    extern __shared__ int dynamic[];
    extern __shared__ unsigned alias[];
    KERNEL k(int* out) {
      __shared__ short inner[96];
      const int i = threadIdx.x;
      outer[i] = i; inner[i] = 100 * i; dynamic[i] = 10000 * i;
      __syncthreads();
      out[i] = outer[95 - i] + inner[95 - i] + alias[95 - i];
    })",
                       96, 96 * sizeof(int)),
            tabulate(96, [](int i) { return 10101 * (95 - i); }));
}

TEST_P(Language, AWidenedLoadMayRunPastTheEndOfItsObject) {
  EXPECT_THAT(results_of(R"(KERNEL k(int* out) {
    __shared__ __align__(16) float s[3];
    s[threadIdx.x] = threadIdx.x + 1;
    __syncthreads();
    out[threadIdx.x] = s[0] + s[1] + s[2];
  })",
                         3),
              Each(6));
}

TEST_P(Language, VectorsAndNarrowValuesLoadAndStore) {
  const Module module = compile(R"(KERNEL k(const char4* bytes, longlong2* wide) {
    const char4 b = __ldg(bytes + threadIdx.x);
    wide[threadIdx.x] = {(long long)b.x * b.y, ((const signed char*)bytes)[4 * threadIdx.x + 2]};
  })");
  const DeviceArray<int8_t> bytes{-128, 127, -1, 0, 5, -6, 7, 0};
  const DeviceArray<long long> wide(4);
  must(module.run("k", {.block = {2}}, bytes, wide));
  EXPECT_THAT(wide.read(), ElementsAre(-16256, -1, -30, 7));
}

TEST_P(Language, NewAndDeleteUseTheDeviceHeap) {
  EXPECT_EQ(results_of(R"(KERNEL k(int* out) {
    const int n = threadIdx.x + 1;
    int* volatile values = new int[n];
    for (int i = 0; i < n; ++i) values[i] = i;
    for (int i = 0; i < n; ++i) out[threadIdx.x] += values[i];
    delete[] values;
    void* volatile too_much = malloc(1ull << 40);
    if (too_much) out[threadIdx.x] = -1;
  })",
                       40),
            tabulate(40, [](int i) { return i * (i + 1) / 2; }));
}

TEST_P(Language, PrintfFormatsAsTheHostDoes) {
  const Module module = compile(R"(KERNEL k(int* count) {
    *count = printf("%d|%5u|%-4x|%+lld|%c|%hd|%%|", -7, 8u, 255, 1ll << 40, 'z', (short)-2);
    printf("%.2f|%10.3e|%g|%s|%.3s|%6s|%#o\n", 1.005f, 12345.678, 1e-10, "text", "abcdef", "ab", 8);
  })");
  const DeviceArray<int> count(1);
  testing::internal::CaptureStdout();
  const CUresult result = module.run("k", {}, count);
  CU(cuCtxSynchronize)();
  std::fflush(stdout);
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "-7|    8|ff  |+1099511627776|z|-2|%|1.00| 1.235e+04|1e-10|text|abc|    ab|010\n");
  EXPECT_EQ(result, CUDA_SUCCESS);
  EXPECT_THAT(count.read(), ElementsAre(6));
}

TEST_P(Language, ClocksAdvance) {
  EXPECT_THAT(results_of(R"(KERNEL k(int* out) {
    const long long start = clock64();
    while (clock64() - start < 100000) __nanosleep(30000);
    out[threadIdx.x] = 1;
  })",
                         64),
              Each(1));
}

TEST(Dialects, AJumpTableReachesEveryCase) {
  if (compile_ptx("").find(".version 9") == std::string::npos) GTEST_SKIP() << "this NVRTC may not make jump tables";
  const std::string ptx = compile_ptx(R"(extern "C" __global__ void k(volatile int* out) {
    switch (threadIdx.x) {
      case 0: out[0] = 5; break;
      case 1: out[1] = 6; __threadfence(); break;
      case 2: out[2] = 7; out[2] = 8; break;
      case 3: atomicAdd((int*)out + 3, 9); break;
      case 4: atomicSub((int*)out + 4, 1); break;
      default: atomicExch((int*)out + 5, 3);
    }
  })",
                                      {"--jump-table-density=0"});
  ASSERT_THAT(ptx, HasSubstr("brx.idx"));
  const DeviceArray<int> out(6);
  must(Module(Ptx{ptx}).run("k", {.block = {8}}, out));
  EXPECT_THAT(out.read(), ElementsAre(5, 6, 8, 9, -1, 3));
}

TEST(Dialects, TheBackendForComputeCapabilityTenRuns) {
  SKIP_UNLESS_EMULATOR("it sets the compute capability");
  if (compile_ptx("").find(".version 9") == std::string::npos) GTEST_SKIP() << "this NVRTC may not know compute_100";
  in_child([] {
    setenv("TILLER_EMULATOR_ARCH", "10.0", 1);
    const Module module(R"(
      struct Weights { float w[4]; };
      __device__ __noinline__ float weigh(Weights weights, int i) { return weights.w[i % 4]; }
      extern "C" __global__ void k(float* x, Weights weights) {
        __shared__ float s[32];
        s[threadIdx.x] = expf(x[threadIdx.x]) * weigh(weights, threadIdx.x) + weights.w[threadIdx.x % 4];
        __syncthreads();
        x[threadIdx.x] = __reduce_add_sync(~0u, (int)s[31 - threadIdx.x]);
      })",
                        {"-arch=compute_100"});
    const DeviceArray<float> x(32);
    must(module.run("k", {.block = {32}}, x, std::array{1.0F, 2.0F, 3.0F, 4.0F}));
    EXPECT_THAT(x.read(), Each(160));
  });
}

}  // namespace
}  // namespace tiller::test
