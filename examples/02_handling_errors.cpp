// Failures are values: add context on the way up, match on the class, and recover.

#include <cstdio>
#include <tiller/tiller.hpp>

namespace {

// Halves the request until it fits. Any other failure is the caller's to deal with.
tiller::Result<tiller::Buffer<float>> allocate_up_to(const tiller::Device& device, size_t count) {
  return device.allocate<float>(count).or_else(
      [&](const tiller::Error& error) -> tiller::Result<tiller::Buffer<float>> {
        if (!error.is(tiller::Code::kOutOfMemory) || count < 2) return tiller::fail(error);
        return allocate_up_to(device, count / 2);
      });
}

tiller::Result<tiller::Buffer<float>> load_weights(const tiller::Device& device, size_t count) {
  TILLER_ENSURE(count > 0, tiller::Code::kInvalidArgument, "a model needs weights, and this one has {}", count);
  return device.allocate<float>(count).map_error(tiller::context("loading {} weights", count));
}

}  // namespace

int main() {
  const auto device = tiller::must(tiller::must(tiller::Runtime::create({.allow_emulator = true})).device(0));
  std::printf("using %s\n", device.name().data());
  const size_t too_many = device.properties().total_bytes * 3 / 2 / sizeof(float);

  const auto all = load_weights(device, too_many);
  if (all) return 1;
  tiller::print(all.error());

  const auto some = tiller::must(allocate_up_to(device, too_many));
  std::printf("carrying on with %zu of %zu\n", some.size(), too_many);
}
