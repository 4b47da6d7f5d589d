// A whole job: blur a 1080p frame in two passes, count its grey levels, and check both against the CPU.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <tiller/tiller.hpp>
#include <vector>

namespace {

using namespace std::chrono_literals;

constexpr int kWidth = 1920;
constexpr int kHeight = 1080;
constexpr int kLevels = 256;
constexpr int kRadius = 4;
constexpr int kWeights[] = {1, 8, 28, 56, 70, 56, 28, 8, 1};  // They add up to 256.

constexpr const char* kSource = R"(
#include <tiller/device.cuh>
using tiller::Array;

// Blurs along (dy, dx), and repeats the pixels at the edge. Whole numbers make the result the same everywhere.
__global__ void blur(tiller::Checks checks, Array<const unsigned char, 2> from, Array<unsigned char, 2> to,
                     Array<const int, 1> weights, int dy, int dx) {
  const int height = from.extent(0), width = from.extent(1), radius = weights.extent(0) / 2;
  TILLER_CHECK(checks, to.extent(0) == height && to.extent(1) == width, "the result must be {} by {}", height, width);
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int sum = 128;
  for (int i = -radius; i <= radius; ++i) {
    sum += weights(i + radius) * from(min(max(y + i * dy, 0), height - 1), min(max(x + i * dx, 0), width - 1));
  }
  to(y, x) = sum / 256;
}

// Each block counts whole rows in shared memory, so that few atomics reach the device's.
__global__ void histogram(Array<const unsigned char, 2> image, unsigned* counts) {
  __shared__ unsigned own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int y = blockIdx.x; y < image.extent(0); y += gridDim.x) {
    for (int x = threadIdx.x; x < image.extent(1); x += blockDim.x) atomicAdd(&own[image(y, x)], 1);
  }
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
})";

using Pixels = std::vector<uint8_t>;

struct Outcome {
  Pixels blurred = Pixels(size_t{kWidth} * kHeight);
  std::vector<uint32_t> counts = std::vector<uint32_t>(kLevels);
};

size_t index_of(int y, int x) { return static_cast<size_t>(y) * kWidth + static_cast<size_t>(x); }

// Rings with hard edges, under noise.
Pixels make_frame() {
  Pixels frame(size_t{kWidth} * kHeight);
  uint32_t noise = 1;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      noise = noise * 1664525 + 1013904223;
      frame[index_of(y, x)] =
          static_cast<uint8_t>(static_cast<uint32_t>((x * x + y * y) / 9000 % 2 * 192) + (noise >> 26));
    }
  }
  return frame;
}

tiller::Result<Outcome> on_gpu(const tiller::Device& device, const Pixels& frame) {
  TILLER_TRY_ASSIGN(
      const auto module,
      tiller::compile(device.runtime(), {.source = kSource, .path = "blur.cu", .targets = {device.target()}}));
  TILLER_TRY_ASSIGN(const auto loaded, device.load(module));
  TILLER_TRY_ASSIGN(const auto blur, loaded.kernel("blur"));
  TILLER_TRY_ASSIGN(const auto histogram, loaded.kernel("histogram"));

  TILLER_TRY_ASSIGN(const auto stream, device.create_stream());
  TILLER_TRY_ASSIGN(const auto weights, stream.upload(kWeights));
  TILLER_TRY_ASSIGN(const auto image, device.allocate_pitched<uint8_t>(kHeight, kWidth));
  TILLER_TRY_ASSIGN(const auto between, device.allocate_pitched<uint8_t>(kHeight, kWidth));
  TILLER_TRY_ASSIGN(const auto counts, stream.allocate<uint32_t>(kLevels));

  TILLER_TRY(stream.upload(frame, image));
  TILLER_TRY(stream.fill(counts, 0));
  TILLER_TRY(stream.launch(blur, tiller::cover(kWidth, kHeight), image, between, weights, 0, 1));
  TILLER_TRY(stream.launch(blur, tiller::cover(kWidth, kHeight), between, image, weights, 1, 0));
  TILLER_TRY(stream.launch(histogram, {.grid = 120, .block = kLevels}, image, counts));

  Outcome outcome;
  TILLER_TRY(stream.download(image, outcome.blurred, 4min));
  TILLER_TRY(stream.download(counts, outcome.counts));
  return outcome;
}

Pixels blur_on_cpu(const Pixels& from, int dy, int dx) {
  Pixels to(from.size());
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      int sum = 128;
      for (int i = -kRadius; i <= kRadius; ++i) {
        sum += kWeights[i + kRadius] *
               from[index_of(std::clamp(y + i * dy, 0, kHeight - 1), std::clamp(x + i * dx, 0, kWidth - 1))];
      }
      to[index_of(y, x)] = static_cast<uint8_t>(sum / 256);
    }
  }
  return to;
}

tiller::Result<void> run() {
  TILLER_TRY_ASSIGN(const auto runtime, tiller::Runtime::create({.allow_emulator = true}));
  TILLER_TRY_ASSIGN(const auto device, runtime.device(0));
  std::printf("using %s\n", device.name().data());
  const Pixels frame = make_frame();
  TILLER_TRY_ASSIGN(const Outcome got, on_gpu(device, frame));

  Outcome wanted{.blurred = blur_on_cpu(blur_on_cpu(frame, 0, 1), 1, 0)};
  for (const uint8_t level : wanted.blurred) ++wanted.counts[level];
  TILLER_ENSURE(got.blurred == wanted.blurred, tiller::Code::kUnknown, "the blurred frame differs from the CPU's");
  TILLER_ENSURE(got.counts == wanted.counts, tiller::Code::kUnknown, "the histogram differs from the CPU's");
  std::printf("all %zu pixels and %d counts match the CPU's\n", got.blurred.size(), kLevels);
  return {};
}

}  // namespace

int main() {
  const auto result = run();
  if (!result) tiller::print(result.error());
  return result ? 0 : 1;
}
