// A plain launch skips the general checks, so it must never decide otherwise than they would.

#include <cuda.h>

#include "gpu/fixture.hpp"
#include "gpu/launch/launch.hpp"
#include "tiller/driver.hpp"

namespace tiller::test {
namespace {

class PlainLaunch : public GpuTest {
 protected:
  // Compares the two reports. The driver must be refusing launches, so one that passes its checks gives that Error.
  void expect_same(const Kernel& launched, const LaunchShape& shape, std::span<const Argument> arguments) {
    constexpr Site kSite{"caller.cpp", 7};
    const Result<void> plain = stream.launch_list(launched, shape, arguments, kSite);
    const Result<void> general = detail::launch_any(stream, {launched, kSite}, shape, arguments);
    ASSERT_EQ(plain ? "" : to_string(plain.error()), general ? "" : to_string(general.error()));
    ++(!plain && plain.error().is(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES) ? accepted : refused);
  }

  static testing::Injection refuse_launches() {
    return must(testing::inject({.point = testing::FaultPoint::kDriver,
                                 .function = "cuLaunchKernel",
                                 .status = CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                                 .persistent = true}));
  }

  int accepted = 0;
  int refused = 0;
};

TEST_F(PlainLaunch, JudgesEachSizeAtEachLimitAsTheGeneralChecksDo) {
  constexpr uint64_t kTwoTo31 = uint64_t{1} << 31;
  constexpr uint64_t kEdges[] = {0,
                                 1,
                                 2,
                                 64,
                                 65,
                                 1024,
                                 1025,
                                 49152,
                                 49153,
                                 65535,
                                 65536,
                                 kTwoTo31 - 1,
                                 kTwoTo31,
                                 2 * kTwoTo31,
                                 2 * kTwoTo31 + 1,
                                 UINT64_MAX};
  const Buffer<unsigned> out = upload<unsigned>({0, 0, 0, 0, 0, 0});
  const Argument arguments[] = {out};
  const Kernel kernels[] = {kernel("dimensions"), kernel("narrow")};
  const testing::Injection refusal = refuse_launches();
  for (const Kernel& launched : kernels) {
    for (const LaunchShape& usual : {kOneThread, cover(1000), cover(1000).with_block({2, 16})}) {
      for (const uint64_t edge : kEdges) {
        for (size_t field = 0; field < 7; ++field) {
          LaunchShape shape = usual;
          uint64_t* const fields[] = {&shape.grid.x,  &shape.grid.y,  &shape.grid.z,      &shape.block.x,
                                      &shape.block.y, &shape.block.z, &shape.shared_bytes};
          *fields[field] = edge;
          ASSERT_NO_FATAL_FAILURE(expect_same(launched, shape, arguments)) << "field " << field << " is " << edge;
        }
      }
    }
  }
  EXPECT_GT(accepted, 100);
  EXPECT_GT(refused, 100);
}

TEST_F(PlainLaunch, JudgesEachKindOfArgumentAsTheGeneralChecksDo) {
  const Buffer<float> floats = iota(4);
  Buffer<float> closed = floats;
  ASSERT_OK(closed.close());
  const AnyBuffer buffers[] = {floats,
                               floats.read_only(),
                               closed,
                               must(floats.reinterpret<int>()),
                               must(device.allocate<float>(4, Memory::kPinned)),
                               must(device.allocate<float>(4, Memory::kMapped)),
                               must(device.allocate<float>(0)),
                               Gpu().iota(4)};
  std::vector<Argument> candidates = {1, 1U, 1.0F, 1.0, int64_t{1} << 40, true, nullptr};
  for (const AnyBuffer& buffer : buffers) candidates.emplace_back(buffer);
  const Kernel add = kernel("add");
  const testing::Injection refusal = refuse_launches();
  for (const Argument& candidate : candidates) {
    for (size_t index = 0; index < 3; ++index) {
      Argument arguments[] = {floats, floats, 4};
      arguments[index] = candidate;
      ASSERT_NO_FATAL_FAILURE(expect_same(add, kOneThread, arguments)) << "argument " << index;
    }
  }
  EXPECT_GT(accepted, 10);
  EXPECT_GT(refused, 10);
}

TEST_F(PlainLaunch, GivesTheKernelItsShapeWhetherOrNotTheDeviceIsCurrent) {
  const Buffer<unsigned> out = upload<unsigned>({0, 0, 0, 0, 0, 0});
  for (const unsigned current : {0, 1}) {
    const DeviceGuard guard = current != 0 ? must(device.make_current()) : DeviceGuard();
    ASSERT_OK(stream.launch(kernel("dimensions"), {.grid = {2, 3, 4 + current}, .block = {7, 6, 1}}, out));
    EXPECT_THAT(read<unsigned>(out), ::testing::ElementsAre(2, 3, 4 + current, 7, 6, 1));
    ASSERT_OK(stream.launch(kernel("dimensions"), cover(512 + current), out));
    EXPECT_THAT(read<unsigned>(out), ::testing::ElementsAre(2 + current, 1, 1, 256, 1, 1));
  }
}

TEST(PlainLaunchOnTheCurrentDevice, IsNamedAfterAFaultAndThenRefused) {
  in_fresh_process([] {
    const Gpu gpu;
    const Kernel scale = gpu.kernel("scale");
    const Buffer<float> none = must(gpu.device.allocate<float>(0));
    const DeviceGuard guard = must(gpu.device.make_current());
    ASSERT_OK(gpu.stream.launch({scale, {"bad.cpp", 12}}, kOneThread, 2.0F, none, size_t{1}));
    EXPECT_THAT(gpu.stream.wait(), FailsWith(Code::kDeviceLost, ::testing::HasSubstr("scale, launched at bad.cpp:12")));
    EXPECT_THAT(gpu.stream.launch({scale, {"next.cpp", 13}}, kOneThread, 2.0F, none, size_t{0}),
                FailsWith(Code::kDeviceLost, ::testing::ContainsRegex("already lost.*next.cpp:13")));
  });
}

TEST_F(PlainLaunch, IsRefusedInAHostCallback) {
  const Kernel nothing = kernel("nothing");
  Code code = Code::kSuccess;
  ASSERT_OK(stream.add_callback([&] {
    const Result<void> launched = stream.launch(nothing, kOneThread);
    if (!launched) code = launched.error().code();
  }));
  ASSERT_OK(stream.wait());
  EXPECT_EQ(code, Code::kInvalidState);
}

}  // namespace
}  // namespace tiller::test
