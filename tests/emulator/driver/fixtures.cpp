#include "emulator/driver/fixtures.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <map>
#include <thread>

namespace tiller::test {

const char* const kKernelSource = R"(
__device__ unsigned long long now() {
  unsigned long long nanoseconds;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
  return nanoseconds;
}
extern "C" {
__device__ int counter = 7;
__global__ void nothing() {}
__global__ void store(int* to, int value) { *to = value; }
__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void increment() { ++counter; }
__global__ void padded(int* to, char value) { *to = value; }
__global__ void __launch_bounds__(64) narrow() {}
__global__ void last_shared(int* to, int bytes) {
  extern __shared__ volatile char shared[];
  shared[bytes - 1] = 9;
  *to = shared[bytes - 1];
}
// Gives up in the end, so that a failing test cannot hang a GPU.
__global__ void spin(volatile int* flag) {
  for (const auto start = now(); *flag == 0 && now() - start < 20'000'000'000;) __nanosleep(1000);
}
__global__ void report_then_fault(volatile int* report, int* bad) {
  *report = 42;
  __threadfence_system();
  *bad = 1;
}
__global__ void fail_assert(int zero) { assert(zero); }
__global__ void run_trap() { __trap(); }
__global__ void leave_early(int* out, int leavers) {
  if (threadIdx.x < leavers) asm volatile("exit;");
  __syncthreads();
  out[threadIdx.x] = 1;
}
__global__ void shuffle_from_leaver(int* out) {
  const int mine = 100 + threadIdx.x;
  if (threadIdx.x == 0) asm volatile("exit;");
  out[threadIdx.x] = __shfl_sync(0xffffffff, mine, 0);
  out[0] = 1;
}
__global__ void greet() { printf("hello"); }
}
)";

const std::string& kernels_ptx() {
  static const std::string ptx = compile_ptx(kKernelSource);
  return ptx;
}

CUfunction kernel(const std::string& name) {
  // All are found at once, because a driver that loads lazily may wait for running kernels to do so.
  static const auto* const kernels = [] {
    CUmodule module = nullptr;
    must(CU(cuModuleLoadData)(&module, kernels_ptx().c_str()));
    auto* found = new std::map<std::string, CUfunction>;
    for (const char* each : {"nothing", "store", "append", "padded", "narrow", "spin", "report_then_fault",
                             "fail_assert", "run_trap", "leave_early", "shuffle_from_leaver", "greet"}) {
      must(CU(cuModuleGetFunction)(&(*found)[each], module, each));
    }
    return found;
  }();
  return kernels->at(name);
}

void OnDevice::SetUp() {
  use_device();
  kernel("nothing");
  driver_log();
}

bool driver_has(int version) {
  int own = 0;
  must(CU(cuDriverGetVersion)(&own));
  return own >= version;
}

CUcontext create_context(int ordinal) {
  // cuda.h's cuCtxCreate changes its parameters between toolkits, and every driver has this version.
  const auto create = reinterpret_cast<CUresult (*)(CUcontext*, unsigned, CUdevice)>(driver_symbol("cuCtxCreate_v2"));
  CUcontext context = nullptr;
  must(create(&context, 0, ordinal));
  return context;
}

CUcontext current_context() {
  CUcontext context = nullptr;
  must(CU(cuCtxGetCurrent)(&context));
  return context;
}

std::atomic<int>* mapped_int() {
  void* memory = nullptr;
  must(CU(cuMemHostAlloc)(&memory, sizeof(int), CU_MEMHOSTALLOC_DEVICEMAP));
  return new (memory) std::atomic<int>(0);
}

Gate::Gate(CUstream stream) { must(launch(kernel("spin"), {.stream = stream}, flag_)); }

bool Gate::holds_up(const std::function<CUresult()>& call) {
  std::thread opener([this] {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    open();
  });
  const CUresult result = call();
  const bool was_open = *flag_ != 0;
  opener.join();
  must(result);
  return was_open;
}

int in_forked_child(const std::function<int()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) _exit(body());
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

}  // namespace tiller::test
