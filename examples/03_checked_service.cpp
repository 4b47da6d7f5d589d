// A service that is sent bad requests, answers each with its Error, and goes on serving. With assert in place of
// TILLER_CHECK, the first of them would have ruined the process.

#include <cstdint>
#include <cstdio>
#include <tiller/tiller.hpp>
#include <vector>

namespace {

constexpr const char* kSource = R"(#include <tiller/device.cuh>

// Adds up the chosen elements of a matrix's diagonal.
__global__ void trace(tiller::Checks checks, tiller::Array<const double, 2> m, tiller::Array<const int, 1> chosen, double* sum) {
  TILLER_CHECK(checks, m.extent(0) == m.extent(1), "matrix is {} by {}, not square", m.extent(0), m.extent(1));
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < chosen.size()) atomicAdd(sum, m.at(checks, chosen(i), chosen(i)));
})";

struct Service {
  static tiller::Result<Service> start() {
    TILLER_TRY_ASSIGN(auto runtime, tiller::Runtime::create({.allow_emulator = true}));
    TILLER_TRY_ASSIGN(auto device, runtime.device(0));
    std::printf("using %s\n", device.name().data());
    TILLER_TRY_ASSIGN(auto module,
                      tiller::compile(runtime, {.source = kSource, .path = "trace.cu", .targets = {device.target()}}));
    TILLER_TRY_ASSIGN(auto kernel, TILLER_TRY_VALUE(device.load(module)).kernel("trace"));
    TILLER_TRY_ASSIGN(auto stream, device.create_stream());
    return Service{kernel, stream};
  }

  template <class T>
  tiller::Result<double> answer(const std::vector<T>& values, int64_t rows, const std::vector<int>& chosen) const {
    TILLER_TRY_ASSIGN(auto matrix, TILLER_TRY_VALUE(stream.upload(values)).view({rows, -1}));
    TILLER_TRY_ASSIGN(auto indices, stream.upload(chosen));
    double sum[] = {0};
    TILLER_TRY_ASSIGN(auto total, stream.upload(sum));
    TILLER_TRY(stream.launch(trace, tiller::cover(chosen.size()), matrix, indices, total));
    TILLER_TRY(stream.download(total, sum));
    return sum[0];
  }

  tiller::Kernel trace;
  tiller::Stream stream;
};

// Prints the reply, and gives its code.
tiller::Code reply(const char* request, const tiller::Result<double>& answer) {
  std::printf("\n> %s\n", request);
  if (answer) {
    std::printf("%g\n", *answer);
    return tiller::Code::kSuccess;
  }
  char text[512];
  answer.error().format(text, sizeof text);
  std::printf("%s\n", text);
  return answer.error().code();
}

}  // namespace

int main() {
  using tiller::Code;
  const Service service = tiller::must(Service::start());
  const std::vector<double> square = {1, 2, 3, 4};
  const bool as_expected =
      reply("a matrix that is not square", service.answer(std::vector<double>(12), 3, {0})) ==
          Code::kKernelCheckFailed &&
      reply("an index out of range", service.answer(square, 2, {0, -1})) == Code::kKernelCheckFailed &&
      reply("int32 data", service.answer(std::vector<int32_t>(4), 2, {0})) == Code::kInvalidArgument &&
      reply("a good request", service.answer(square, 2, {0, 1})) == Code::kSuccess;
  return as_expected ? 0 : 1;
}
