// Devices, what they share with each other, and drivers of other releases.

#include <thread>

#include "gpu/fixture.hpp"
#include "tiller/driver.hpp"

namespace tiller::test {
namespace {

void with_emulator(const char* variable, const char* value, void (*body)()) {
  in_fresh_process([&] {
    setenv(variable, value, 1);
    body();
  });
}

TEST(Devices, DescribeThemselves) {
  const Gpu gpu;
  const DeviceProperties& properties = gpu.device.properties();
  EXPECT_EQ(gpu.device.name().find("emulator") != std::string::npos, on_emulator());
  EXPECT_EQ(properties.max_grid, Dim3(INT32_MAX, 65535, 65535));
  EXPECT_GT(properties.multiprocessors, 0);
  EXPECT_GE(gpu.device.target().sm, 50);
  EXPECT_EQ(gpu.device.target().driver_version, must(gpu.runtime.driver()).version);
  EXPECT_EQ(gpu.loaded.image().kind, on_emulator() ? ImageKind::kPtx : ImageKind::kCubin);
  EXPECT_THAT(gpu.runtime.device(must(gpu.runtime.device_count())), FailsWith(Code::kArgumentOutOfRange));
  EXPECT_THAT(gpu.runtime.device(-1), FailsWith(Code::kArgumentOutOfRange, HasSubstr("there is no device -1")));
}

TEST(Devices, CopyToEachOtherButDoNotShareKernelsOrArguments) {
  if (!on_emulator() && must(make_runtime().device_count()) < 2) GTEST_SKIP() << "needs two devices";
  with_emulator("TILLER_EMULATOR_DEVICES", "2", [] {
    const Gpu first(0);
    const Gpu second(1);
    const auto theirs = second.upload<float>({0, 0});
    const Event copied = must(first.device.create_event());
    ASSERT_OK(first.stream.copy(first.iota(2), theirs));
    ASSERT_OK(first.stream.record(copied));
    ASSERT_OK(second.stream.wait_event(copied));
    EXPECT_THAT(second.read(theirs), ElementsAre(0, 1));

    const auto refused = [](const char* text) { return FailsWith(Code::kInvalidArgument, HasSubstr(text)); };
    EXPECT_THAT(first.stream.launch(first.kernel("increment"), cover(2), theirs, 1.0f),
                refused("argument 0 of increment is memory that belongs to device 1, not to device 0"));
    EXPECT_THAT(first.stream.launch(second.kernel("nothing"), kOneThread), refused("the kernel belongs to device 1"));
    EXPECT_THAT(second.stream.record(copied), refused("the event belongs to device 0"));
    EXPECT_THAT(first.device.wrap(theirs.native(), 2),
                FailsWith(Code::kInvalidInterop, HasSubstr("memory of device 1")));
    EXPECT_THAT(first.device.wrap_stream(second.stream.native()), FailsWith(Code::kInvalidInterop));
  });
}

TEST(Devices, ShareArgumentsOneWayOncePeerAccessIsAskedFor) {
  if (!on_emulator() && must(make_runtime().device_count()) < 2) GTEST_SKIP() << "needs two devices";
  with_emulator("TILLER_EMULATOR_DEVICES", "2", [] {
    const Gpu first(0);
    const Gpu second(1);
    const auto ours = first.iota(2);
    auto theirs = second.iota(2);
    ASSERT_OK(first.stream.copy(ours, theirs));
    const Result<void> by_another_library = TILLER_CU(first.device, cuCtxEnablePeerAccess)(second.device.native(), 0);
    if (!by_another_library && by_another_library.error().is(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED)) {
      EXPECT_THAT(first.device.enable_peer_access(second.device), FailsWith(Code::kNotSupported));
      return;
    }
    ASSERT_OK(by_another_library) << "a copy must not have enabled it";
    for (int time = 0; time < 2; ++time) ASSERT_OK(first.device.enable_peer_access(second.device));
    EXPECT_OK(first.device.enable_peer_access(first.device));
    EXPECT_THAT(first.device.enable_peer_access({}), FailsWith(Code::kArgumentNull));
    EXPECT_THAT(second.stream.launch(second.kernel("add"), cover(2), ours, theirs, 2),
                FailsWith(Code::kInvalidArgument, HasSubstr("enable peer access")));

    ASSIGN(auto pooled, second.stream.allocate<float>(2));
    ASSERT_OK(second.stream.fill(pooled, 10.0f));
    ASSERT_OK(second.stream.wait());
    Gate gate(first.stream);
    ASSERT_OK(first.stream.launch(first.kernel("add"), cover(2), theirs, ours, 2));
    ASSERT_OK(first.stream.launch(first.kernel("add"), cover(2), pooled, ours, 2));
    theirs = pooled = {};
    gate.open();
    EXPECT_THAT(first.read(ours), ElementsAre(10, 12));
  });
}

TEST(Devices, CopyToEachOtherInACaptureUnlessTheMemoryIsFromAPool) {
  if (!on_emulator() && must(make_runtime().device_count()) < 2) GTEST_SKIP() << "needs two devices";
  with_emulator("TILLER_EMULATOR_DEVICES", "2", [] {
    const Gpu first(0);
    const Gpu second(1);
    const auto ours = first.iota(2);
    const auto theirs = second.upload<float>({7, 7});
    ASSIGN(const auto pooled, first.stream.allocate<float>(2));
    ASSERT_OK(first.stream.copy(theirs, pooled));
    EXPECT_THAT(first.read(pooled), ElementsAre(7, 7));

    ASSERT_OK(first.stream.begin_capture());
    EXPECT_THAT(first.stream.copy(pooled, theirs), FailsWith(Code::kInvalidState, HasSubstr("pool memory")));
    ASSERT_OK(first.stream.copy(ours, theirs));
    ASSIGN(const Graph graph, first.stream.end_capture());
    ASSERT_OK(first.stream.launch(graph));
    ASSERT_OK(first.stream.wait());
    EXPECT_THAT(second.read(theirs), ElementsAre(0, 1));
  });
}

TEST(Devices, KeepAModuleLoadedWhileAnotherCopiesItsGlobal) {
  if (!on_emulator() && must(make_runtime().device_count()) < 2) GTEST_SKIP() << "needs two devices";
  with_emulator("TILLER_EMULATOR_DEVICES", "2", [] {
    const Gpu first(0);
    const Gpu second(1);
    const auto copied = second.iota(3);
    ASSIGN(auto weights, must(first.device.load(first.loaded.module())).global<float>("weights"));
    ASSERT_OK(second.stream.add_callback([] { std::this_thread::sleep_for(20ms); }));
    ASSERT_OK(second.stream.copy(weights, copied));
    ASSERT_OK(weights.close());
    EXPECT_THAT(second.stream.ready(), IsOkAndHolds(true));
    EXPECT_THAT(second.read(copied), ElementsAre(1, 2, 3));
  });
}

TEST(Drivers, ThatRefusePtxByItsVersionAreQuotedWithARemedy) {
  SKIP_UNLESS_EMULATOR("it poses as other drivers");
  with_emulator("TILLER_EMULATOR_PTX_VERSION", "7.8", [] {
    const std::string_view ptx = ".version 8.0\n.target sm_75\n.address_size 64\n";
    EXPECT_THAT(
        must(make_runtime().device(0)).load(must(Module::from_image(std::as_bytes(std::span(ptx))))),
        FailsWith(Code::kIncompatibleModule, AllOf(::testing::ContainsRegex("the JIT's log says: .*8.0.*7.8"),
                                                   HasSubstr("update the driver, or build a cubin for this GPU"))));
  });
}

class OlderDrivers : public ::testing::TestWithParam<const char*> {};

TEST_P(OlderDrivers, RunWhatFitsThemAndLackOnlyWhatIsNewer) {
  SKIP_UNLESS_EMULATOR("it poses as other drivers");
  with_emulator("TILLER_EMULATOR_DRIVER_VERSION", GetParam(), [] {
    const Device device = must(make_runtime().device(0));
    const std::string_view ptx =
        ".version 8.0\n.target sm_75\n.address_size 64\n"
        ".visible .entry store(.param .u64 p) { .reg .u64 a; ld.param.u64 a, [p]; "
        "st.u32 [a], 7; ret; }\n";
    const Kernel store =
        must(must(device.load(must(Module::from_image(std::as_bytes(std::span(ptx)))))).kernel("store"));
    const Stream stream = must(device.create_stream());
    const Event event = must(device.create_event());
    const auto out = must(stream.allocate<int>(1));
    int host[1] = {};
    ASSERT_OK(stream.launch(store, kOneThread, out));
    ASSERT_OK(stream.record(event));
    ASSERT_OK(stream.download(out, host));
    EXPECT_EQ(host[0], 7);
    EXPECT_OK(event.seconds_since(event));
#if CUDA_VERSION >= 12040
    size_t offset = 0;
    size_t size = 0;
    const Result<void> newer = TILLER_CU(device, cuFuncGetParamInfo)(store.native(), 0, &offset, &size);
    if (device.target().driver_version >= 12040) {
      EXPECT_OK(newer);
    } else {
      EXPECT_THAT(newer, FailsWith(Code::kNotSupported, HasSubstr("cuFuncGetParamInfo")));
    }
#endif
  });
}

INSTANTIATE_TEST_SUITE_P(, OlderDrivers, ::testing::Values("12.0", "12.4", "13.0"));

}  // namespace
}  // namespace tiller::test
