// The main job: compile a kernel, run it on your own array, and get a Result at every step.

#include <cstdio>
#include <span>
#include <tiller/tiller.hpp>

constexpr const char* kSource = R"(
template <class T>
__global__ void scale(T factor, T* values, size_t count) {
  const size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
  if (i < count) values[i] *= factor;
})";

tiller::Result<void> scale(tiller::Runtime& runtime, std::span<float> values) {
  TILLER_TRY_ASSIGN(auto device, runtime.device(0));
  std::printf("using %s\n", device.name().data());
  TILLER_TRY_ASSIGN(
      auto module,
      tiller::compile(runtime, {.source = kSource, .kernels = {"scale<float>"}, .targets = {device.target()}}));
  TILLER_TRY_ASSIGN(auto loaded, device.load(module));
  TILLER_TRY_ASSIGN(auto kernel, loaded.kernel("scale<float>"));

  TILLER_TRY_ASSIGN(auto stream, device.create_stream());
  TILLER_TRY_ASSIGN(auto buffer, stream.upload(values));
  TILLER_TRY(stream.launch(kernel, tiller::cover(values.size()), 2.0f, buffer, values.size()));
  return stream.download(buffer, values);
}

int main() {
  float values[] = {1, 2, 3};
  const auto result = tiller::Runtime::create({.allow_emulator = true}).and_then([&](tiller::Runtime runtime) {
    return scale(runtime, values);
  });
  if (!result) {
    tiller::print(result.error());
    return 1;
  }
  std::printf("%g %g %g\n", values[0], values[1], values[2]);
  return values[2] == 6 ? 0 : 1;
}
