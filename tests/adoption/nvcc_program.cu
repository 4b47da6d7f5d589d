// An ordinary nvcc program, in C++17, that adopts Tiller with no Runtime. It runs with or without a GPU.

#include <cstdio>
#include <tiller/cudart.hpp>
#include <tiller/device.cuh>

tiller::Result<void*> reserve(size_t bytes) {
  void* memory = nullptr;
  TILLER_TRY(TILLER_CALL(cudaMalloc(&memory, bytes)));
  return memory;
}

void* reserve_or_less(size_t bytes) {
  return tiller::must(reserve(bytes).or_else([&](tiller::Error error) -> tiller::Result<void*> {
    if (error.is(cudaErrorMemoryAllocation)) return reserve(16);
    return tl::make_unexpected(std::move(error));
  }));
}

__global__ void nothing() {}

#define REQUIRE(condition) TILLER_ENSURE(condition, tiller::Code::kUnknown, "not so: {}", #condition)

tiller::Result<void> without_a_gpu() {
  const tiller::Result<void*> memory = reserve(16);
  REQUIRE(!memory && memory.error().is(tiller::Code::kUnavailable));
  REQUIRE(memory.error().domain() == "runtime" && memory.error().site().line == 9 && !memory.error().hint().empty());
  nothing<<<1, 1>>>();
  REQUIRE(!tiller::check_launch());
  return {};
}

tiller::Result<void> with_a_gpu() {
  // A failure that was handled does not come back.
  const tiller::Result<void*> huge = reserve(size_t{1} << 50);
  REQUIRE(!huge && huge.error().is(cudaErrorMemoryAllocation) && huge.error().is(tiller::Code::kOutOfMemory));
  nothing<<<1, 1>>>();
  TILLER_TRY(tiller::check_launch());

  // One that is pending outlasts a success, and is then reported once.
  nothing<<<1, 2048>>>();
  TILLER_TRY(tiller::check(cudaFree(TILLER_TRY_VALUE(reserve(16)))));
  const tiller::Result<void> launched = tiller::check_launch();
  REQUIRE(!launched && launched.error().is(tiller::Code::kInvalidArgument));
  TILLER_TRY(tiller::check_launch());

  return tiller::check(cudaFree(reserve_or_less(size_t{1} << 50)));
}

int main() {
  int count = 0;
  const bool has_gpu = tiller::check(cudaGetDeviceCount(&count)).has_value();
  std::puts(has_gpu ? "with a GPU" : "without a GPU");
  tiller::must(has_gpu ? with_a_gpu() : without_a_gpu());
}
