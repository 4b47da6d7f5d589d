// The engine's own interface, with no driver above it: memory, loading, launching, and damaged text.
#include <malloc.h>

#include <cfenv>
#include <random>
#include <thread>

#include "emulator/engine/launch.hpp"
#include "emulator/support/testing.hpp"

namespace tiller::emulator {
namespace {

using testing::HasSubstr;

TEST(Registry, FindsAnAllocationByAnyOfItsBytesUntilItIsFreed) {
  Memory memory;
  const auto block = memory.allocate(10);
  EXPECT_EQ(block->base % Memory::kAlignment, 0);
  EXPECT_EQ(memory.find(block->base + 9), block);
  EXPECT_EQ(memory.find(block->base + 10), nullptr);
  EXPECT_FALSE(memory.free(block->base + 1));
  EXPECT_TRUE(memory.free(block->base));
  EXPECT_FALSE(memory.free(block->base));
  EXPECT_EQ(memory.find(block->base), nullptr);
}

TEST(Registry, BorrowedRangesMayTouchButNotOverlap) {
  Memory memory;
  EXPECT_TRUE(memory.borrow(0x10000, 0x100));
  EXPECT_FALSE(memory.borrow(0x100ff, 2));
  EXPECT_FALSE(memory.borrow(0xffff, 2));
  EXPECT_FALSE(memory.borrow(0x20000, 0));
  EXPECT_TRUE(memory.borrow(0x10100, 1));
}

TEST(Registry, AnImpossibleSizeGivesNull) { EXPECT_EQ(Memory().allocate(UINT64_MAX), nullptr); }

class Engine : public testing::Test {
 protected:
  const Kernel& load(const std::string& source) {
    program_ = Program::load(test::compile_ptx(source), memory_).program;
    return program_->kernels().at(0);
  }

  // The kernel takes one pointer.
  std::optional<Fault> run_with(const Kernel& kernel, uint64_t address, Launch launch = {}) {
    launch.parameters = std::as_bytes(std::span(&address, 1));
    return run(kernel, launch, memory_);
  }

  Memory memory_;
  std::shared_ptr<const Program> program_;
};

// Tells the host that it has started, and then waits for ever.
constexpr char kSpin[] = "__global__ void spin(volatile int* x) { x[0] = 1; while (x[1] == 0) {} }";

void wait_for_start(const Allocation& flags) {
  while (std::atomic_ref(*reinterpret_cast<int*>(flags.base)).load() == 0) std::this_thread::yield();
}

TEST_F(Engine, DescribesAKernel) {
  const Kernel& kernel = load(R"(extern "C" __global__ void __launch_bounds__(96) k(char c, double* x, short s) {
    __shared__ volatile double shared[5];
    volatile int local[7];
    local[c] = s; shared[s] = local[s]; *x = shared[c];
  })");
  ASSERT_EQ(kernel.parameters.size(), 3);
  EXPECT_EQ(kernel.parameters[1].offset, 8);
  EXPECT_EQ(kernel.parameter_bytes, 18);
  EXPECT_EQ(kernel.static_shared_bytes, 40);
  EXPECT_EQ(kernel.local_bytes, 28);
  EXPECT_EQ(kernel.max_threads, 96);
  EXPECT_THAT(run_with(kernel, 0).value_or(Fault{}).explanation,
              HasSubstr("takes 18 bytes of parameters, but was given 8"));
}

TEST_F(Engine, ReportsTheHeaderOfAModuleThatDoesNotLoad) {
  const LoadResult result = Program::load(".version 8.7\n.target sm_90a, debug\n?", memory_);
  EXPECT_EQ(result.program, nullptr);
  EXPECT_EQ(result.header.version, 87);
  EXPECT_EQ(result.header.target, 90);
  EXPECT_EQ(result.header.target_suffix, 'a');
  EXPECT_THAT(result.log, HasSubstr("line 3"));
}

TEST_F(Engine, AProgramFreesItsVariables) {
  load("__device__ int counter; __global__ void k() { ++counter; }");
  const uint64_t address = program_->global("counter")->address;
  EXPECT_NE(memory_.find(address), nullptr);
  program_.reset();
  EXPECT_EQ(memory_.find(address), nullptr);
}

TEST_F(Engine, ARunningKernelCanBeCancelled) {
  const auto flags = memory_.allocate(8);
  std::atomic<bool> cancel = false;
  const std::jthread canceller([&] {
    wait_for_start(*flags);
    cancel = true;
  });
  Launch launch;
  launch.cancel = &cancel;
  EXPECT_THAT(run_with(load(kSpin), flags->base, launch).value_or(Fault{}).explanation, HasSubstr("was cancelled"));
}

TEST_F(Engine, FreeingMemoryUnderARunningKernelFaultsIt) {
  auto flags = memory_.allocate(1 << 20);
  const uint64_t address = flags->base;
  const std::jthread freer([&] {
    wait_for_start(*flags);
    flags.reset();
    memory_.free(address);
  });
  EXPECT_THAT(run_with(load(kSpin), address).value_or(Fault{}).explanation, HasSubstr("which was freed"));
}

TEST_F(Engine, TheCallersRoundingModeNeitherMattersNorChanges) {
  const Kernel& kernel = load("__global__ void k(float* x) { x[0] = (x[0] + 1) / 3; }");
  const auto x = memory_.allocate(4);
  std::fesetround(FE_DOWNWARD);
  const bool faulted = run_with(kernel, x->base).has_value();
  EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_FALSE(faulted);
  EXPECT_EQ(*reinterpret_cast<float*>(x->base), 0x1.555556p-2F);
}

TEST_F(Engine, MemoryDoesNotGrowWithTheGrid) {
  // The last block waits while the host measures.
  const Kernel& kernel = load(R"(__global__ void k(volatile int* x) {
    if (blockIdx.x == gridDim.x - 1) { x[0] = 1; while (x[1] == 0) {} }
  })");
  const auto bytes_in_use = [&](uint32_t blocks) {
    const auto flags = memory_.allocate(8);
    size_t bytes = 0;
    std::thread observer([&] {
      wait_for_start(*flags);
      bytes = mallinfo2().uordblks;
      std::atomic_ref(reinterpret_cast<int*>(flags->base)[1]).store(1);
    });
    Launch launch;
    launch.grid = {blocks};
    EXPECT_FALSE(run_with(kernel, flags->base, launch).has_value());
    observer.join();
    return bytes;
  };
  const size_t for_one = bytes_in_use(1);
  EXPECT_LT(bytes_in_use(1'000'000), for_one + 100'000);
}

TEST_F(Engine, NestingAndSizesBeyondReasonAreErrors) {
  const std::string head = ".version 8.0\n.target sm_75\n.address_size 64\n";
  for (const std::string& text :
       {".entry k() " + std::string(100'000, '{'), ".global .u32 x = " + std::string(100'000, '('),
        ".global .u32 x[1] = " + std::string(100'000, '{'), std::string(".global .u32 x = 1 / 0;"),
        std::string(".global .u64 x[1000000][1000000][1000000];"), std::string(".global .u8 x[2] = {1, 2, 3};"),
        std::string(".entry k(.param .b8 p[99999999999]) {}"),
        std::string(".entry k() { .local .b8 x[4294967297]; st.u8 [x], 0; }")}) {
    const LoadResult result = Program::load(head + text, memory_);
    EXPECT_EQ(result.program, nullptr) << text.substr(0, 60);
    EXPECT_THAT(result.log, HasSubstr("line 4; error"));
  }
}

TEST_F(Engine, DamagedTextLoadsAndRunsOrGivesALog) {
  const std::string sound = test::compile_ptx(R"(
    __device__ int table[4] = {1, 2};
    __device__ __noinline__ int down(int n, int* p) { return n <= 0 ? *p : down(n - 1, &n) * 3 + table[n % 4]; }
    __global__ void k(int* x) {
      __shared__ float s[40];
      s[threadIdx.x] = __expf(x[threadIdx.x]) + (double)down(threadIdx.x % 3, x);
      __syncthreads();
      atomicAdd(x, __shfl_xor_sync(~0u, s[39 - threadIdx.x], 1) + ((int4*)x)[1].w);
    })");
  std::vector<std::string> words;
  for (size_t at = 0, end = 0; at < sound.size(); at = end) {
    end = std::min(sound.find_first_of(" \t\n.,;[]", at + 1), sound.size());
    words.push_back(sound.substr(at, end - at));
  }

  std::mt19937 random(1);
  int loaded = 0;
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::string_view> damaged(words.begin(), words.end());
    damaged[random() % words.size()] = round % 4 == 0 ? std::string_view() : words[random() % words.size()];
    if (round % 8 == 1) damaged.resize(random() % words.size());
    std::string text;
    for (const std::string_view word : damaged) text += word;

    const LoadResult result = Program::load(text, memory_);
    ASSERT_EQ(result.program == nullptr, !result.log.empty()) << text;
    if (result.program == nullptr || result.program->kernels().empty()) continue;
    ++loaded;
    const auto x = memory_.allocate(160);
    Launch launch;
    launch.block = {40};
    launch.step_budget = 10'000;
    if (const auto fault = run_with(result.program->kernels()[0], x->base, launch)) {
      EXPECT_THAT(fault->explanation, testing::Not(testing::IsEmpty()));
    }
    memory_.free(x->base);
  }
  EXPECT_GT(loaded, 100);
}

}  // namespace
}  // namespace tiller::emulator
