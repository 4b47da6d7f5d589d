// Opening a module in place, beside a bare checksum pass over the same bytes.
#include <benchmark/benchmark.h>

#include <chrono>
#include <string>
#include <vector>

#include "module/bytes.hpp"
#include "module/contents.hpp"

namespace tiller {
namespace {

// A module of that size, with a kernel of six parameters for each `code_bytes` of PTX.
Module make_module(size_t bytes, size_t code_bytes) {
  constexpr Parameter kPointer = {ParameterKind::kPointer, 0, true, kElementType<float>, 8, 8};
  constexpr Parameter kScalar = {ParameterKind::kScalar, 0, false, kElementType<int>, 4, 4};
  constexpr Parameter kParameters[] = {kPointer, kPointer, kPointer, kScalar, kScalar, kScalar};
  std::vector<std::string> names(bytes / code_bytes);
  std::vector<Signature> kernels;
  for (std::string& name : names) {
    name = "library::transform<float, 128, " + std::to_string(kernels.size()) + ">";
    kernels.push_back({name, name, kParameters});
  }
  const std::string code(bytes, ' ');  // Opening never parses it.
  const ImageInfo image = {ImageKind::kPtx, {75}, detail::as_bytes(code)};
  return must(detail::build_module({.images = {&image, 1}, .kernels = kernels}));
}

// The two take turns, so that a busy machine slows both alike.
void open_in_place(benchmark::State& state) {
  using Clock = std::chrono::steady_clock;
  const Module module = make_module(state.range(0) * 1'000'000, state.range(1) * 1000);
  std::chrono::duration<double, std::milli> checksum{};
  std::chrono::duration<double, std::milli> open{};
  for ([[maybe_unused]] const auto iteration : state) {
    const auto start = Clock::now();
    benchmark::DoNotOptimize(detail::hash_of(module.bytes()));
    const auto middle = Clock::now();
    benchmark::DoNotOptimize(must(Module::wrap(module.bytes())));
    open += Clock::now() - middle;
    checksum += middle - start;
  }
  state.counters["checksum_ms"] = {checksum.count(), benchmark::Counter::kAvgIterations};
  state.counters["open_ms"] = {open.count(), benchmark::Counter::kAvgIterations};
  state.counters["ratio"] = open / checksum;
}

BENCHMARK(open_in_place)
    ->ArgNames({"MB", "kB_per_kernel"})
    ->ArgsProduct({{10, 100}, {50, 5}})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace tiller
