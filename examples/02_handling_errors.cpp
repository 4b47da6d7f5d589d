// Failures are values: add context on the way up, match on the class, and recover.

#include <cstdio>
#include <tiller/tiller.hpp>

namespace {

// More than any machine has. A request that is only past the device's memory may succeed on WSL2, and on a Jetson may
// take the whole system's.
constexpr size_t kFullModel = size_t{1} << 48;
constexpr size_t kSmallModel = size_t{1} << 20;

tiller::Result<tiller::Buffer<float>> load_weights(const tiller::Device& device, size_t count) {
  TILLER_ENSURE(count > 0, tiller::Code::kInvalidArgument, "a model needs weights, and this one has {}", count);
  return device.allocate<float>(count).map_error(tiller::context("loading {} weights", count));
}

}  // namespace

int main() {
  const auto device = tiller::must(tiller::must(tiller::Runtime::create({.allow_emulator = true})).device(0));
  std::printf("using %s\n", device.name().data());

  const auto all = load_weights(device, kFullModel);
  if (all) return 1;
  tiller::print(all.error());

  // Only a lack of memory is worth a second try. Any other failure is passed on.
  const auto some = tiller::must(all.or_else([&](const tiller::Error& error) {
    return error.is(tiller::Code::kOutOfMemory) ? load_weights(device, kSmallModel) : tiller::fail(error);
  }));
  std::printf("carrying on with %zu weights\n", some.size());
}
