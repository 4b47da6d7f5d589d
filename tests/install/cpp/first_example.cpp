#include <cstdio>
#include <tiller/tiller.hpp>

#if defined(CUDA_VERSION) || defined(CUDART_VERSION)
#error "tiller/tiller.hpp must include no CUDA header"
#endif

constexpr const char* kSource = R"(
template <class T>
__global__ void scale(T factor, T* values, size_t count) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= factor;
})";

// clang-format off
tiller::Result<void> scale(tiller::Runtime& runtime, std::span<float> values) {
  TILLER_TRY_ASSIGN(auto device, runtime.device(0));
  TILLER_TRY_ASSIGN(auto kernel,
      tiller::compile(runtime, {.source = kSource, .kernels = {"scale<float>"}, .targets = {device.target()}})
          .and_then([&](const tiller::Module& module) { return device.load(module); })
          .and_then([](const tiller::LoadedModule& loaded) { return loaded.kernel("scale<float>"); })
          .map_error(tiller::context("preparing the scale kernel")));
  TILLER_TRY_ASSIGN(auto stream, device.create_stream());
  TILLER_TRY_ASSIGN(auto buffer, stream.upload(values));
  TILLER_TRY(stream.launch(kernel, tiller::cover(values.size()), 2.0f, buffer, values.size()));
  return stream.download(buffer, values);
}
// clang-format on

int main() {
  tiller::Runtime runtime = tiller::must(tiller::Runtime::create());
  float values[] = {1, 2, 3};
  tiller::must(scale(runtime, values));
  std::printf("%g %g %g\n", values[0], values[1], values[2]);
}
