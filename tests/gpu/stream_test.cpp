#include <thread>

#include "gpu/fixture.hpp"
#include "tiller/driver.hpp"

namespace tiller::test {
namespace {

class Streams : public GpuTest {};
class Callbacks : public GpuTest {};

TEST_F(Streams, TimeOutAndLeaveTheWorkPending) {
  const auto values = iota(2);
  const Kernel scale = kernel("scale");
  ASSIGN(const Event done, device.create_event());
  Gate gate(stream);
  ASSERT_OK(stream.launch(scale, cover(2), 2.0f, values, 2));
  ASSERT_OK(stream.record(done));

  std::vector<float> host(2);
  const auto timed_out = FailsWith(Code::kTimedOut, HasSubstr("still pending"));
  const auto deadline = std::chrono::steady_clock::now() + 3ms;
  EXPECT_THAT(stream.wait(deadline), timed_out);
  EXPECT_GE(std::chrono::steady_clock::now(), deadline);
  EXPECT_THAT(stream.wait(-1s), timed_out);
  EXPECT_THAT(done.wait(1ms), timed_out);
  EXPECT_THAT(stream.download(values, host, 1ms), timed_out);
  EXPECT_THAT(stream.upload(host, values, 1ms), timed_out);
  EXPECT_THAT(stream.upload(host, 1ms), timed_out);
  EXPECT_THAT(stream.ready(), IsOkAndHolds(false));
  EXPECT_THAT(done.ready(), IsOkAndHolds(false));

  gate.open();
  EXPECT_OK(done.wait(std::chrono::hours::max()));
  EXPECT_OK(stream.wait(20s));
  EXPECT_OK(stream.wait(0s));
  EXPECT_THAT(read(values), ElementsAre(0, 2));
}

TEST_F(Streams, TimeOutOnAKernelThatIsRunning) {
  ASSIGN(const auto flag, device.allocate<int>(1, Memory::kMapped));
  std::atomic_ref<int> set(must(flag.host())[0]);
  set = 0;
  ASSERT_OK(stream.launch(kernel("spin"), kOneThread, flag));
  EXPECT_THAT(stream.wait(5ms), FailsWith(Code::kTimedOut));
  set = 1;
  EXPECT_OK(stream.wait(20s));
}

TEST_F(Streams, AreDroppedWithoutWaitingAndTheirWorkIsStillWaitedFor) {
  ASSIGN(const auto flag, device.allocate<int>(1, Memory::kMapped));
  std::atomic_ref<int> set(must(flag.host())[0]);
  set = 0;
  const auto expect_set = [](void* value) { EXPECT_EQ(*static_cast<std::atomic_ref<int>*>(value), 1); };
  ASSIGN(auto wrapped, device.wrap(flag.native(), 1, {expect_set, &set}));
  ASSERT_OK(must(device.create_stream()).launch(kernel("spin"), kOneThread, wrapped));
  const std::jthread later([&] { std::this_thread::sleep_for(10ms), set = 1; });
  EXPECT_OK(wrapped.close());
}

TEST_F(Streams, WaitForEachOtherThroughEvents) {
  const auto values = upload<float>({1});
  const Kernel increment = kernel("increment");
  const Kernel scale = kernel("scale");
  ASSIGN(const Stream second, device.create_stream());
  ASSIGN(const Event incremented, device.create_event({.timing = false}));
  Gate gate(stream);
  ASSERT_OK(stream.launch(increment, cover(1), values, 1.0f));
  ASSERT_OK(stream.record(incremented));
  ASSERT_OK(second.wait_event(incremented));
  ASSERT_OK(second.launch(scale, cover(1), 10.0f, values, 1));
  EXPECT_THAT(second.wait(2ms), FailsWith(Code::kTimedOut));
  gate.open();
  ASSERT_OK(second.wait());
  EXPECT_THAT(read(values), ElementsAre(20));
}

TEST_F(Streams, AreTimedByEventsThatHaveFinished) {
  ASSIGN(const Event start, device.create_event());
  ASSIGN(const Event end, device.create_event());
  EXPECT_THAT(end.ready(), IsOkAndHolds(true));
  EXPECT_THAT(end.seconds_since(start),
              FailsWith(Code::kInvalidState, HasSubstr("start event has never been recorded")));
  EXPECT_THAT(end.seconds_since(must(device.create_event({.timing = false}))), FailsWith(Code::kInvalidArgument));
  ASSERT_OK(stream.record(start));
  ASSERT_OK(start.wait());
  Gate gate(stream);
  ASSERT_OK(stream.record(end));
  EXPECT_THAT(end.seconds_since(start), FailsWith(Code::kInvalidState, HasSubstr("has not finished")));
  std::this_thread::sleep_for(5ms);
  gate.open();
  ASSERT_OK(end.wait());
  EXPECT_THAT(end.seconds_since(start), IsOkAndHolds(::testing::Ge(0.004)));
}

TEST_F(Streams, HaveAPriorityWithinTheDevicesRange) {
  const int highest = device.properties().highest_stream_priority;
  ASSIGN(const Stream urgent, device.create_stream({.priority = highest}));
  int priority = 1;
  ASSERT_OK(TILLER_CU(device, cuStreamGetPriority)(urgent.native(), &priority));
  EXPECT_EQ(priority, highest);
  EXPECT_THAT(device.create_stream({.priority = highest - 1}), FailsWith(Code::kArgumentOutOfRange));
  EXPECT_THAT(device.create_stream({.priority = 1}), FailsWith(Code::kArgumentOutOfRange));
}

TEST_F(Streams, AllocateNothingInSteadyWork) {
  const auto values = iota(4);
  const View reversed = must(View(values).slice(0, 0, 4, -1));
  const Kernel pick = kernel("pick");
  ASSIGN(const auto pinned, device.allocate<float>(4, Memory::kPinned));
  ASSIGN(const Event event, device.create_event());
  std::vector<float> host(4);
  Gate gate(stream);

  ASSIGN(const auto counter, testing::inject({.point = FaultPoint::kAllocation, .nth = 0}));
  EXPECT_OK(stream.launch(pick, kOneThread, reversed, size_t{1}, values));
  EXPECT_OK(stream.copy(values, pinned));
  EXPECT_OK(stream.fill(values, 1.0f));
  EXPECT_OK(stream.record(event));
  EXPECT_THAT(stream.wait(1ms), FailsWith(Code::kTimedOut));
  gate.open();
  EXPECT_OK(stream.upload(host, values));
  EXPECT_OK(stream.download(values, host));
  EXPECT_OK(stream.poll_checks());
  EXPECT_EQ(counter.calls(), 0);
}

TEST_F(Callbacks, RunInOrderAndAreThenDestroyed) {
  const auto order = std::make_shared<std::string>();
  for (const char letter : {'a', 'b', 'c'}) ASSERT_OK(stream.add_callback([order, letter] { *order += letter; }));
  ASSERT_OK(stream.wait());
  EXPECT_EQ(*order, "abc");
  EXPECT_EQ(order.use_count(), 1);
}

TEST_F(Callbacks, GetAnErrorFromAnyCallToCuda) {
  std::vector<Result<void>> results;
  const auto drop = [](const auto&) {};
  ASSERT_OK(stream.add_callback([&] {
    results = {stream.wait(), device.allocate<float>(1).map(drop), runtime.device(0).map(drop),
               TILLER_CU(runtime, cuInit)(0)};
  }));
  ASSERT_OK(stream.wait());
  EXPECT_THAT(results,
              AllOf(::testing::SizeIs(4), ::testing::Each(FailsWith(Code::kInvalidState, HasSubstr("callback")))));
}

TEST_F(Callbacks, MayDropTheLastReferenceToAnything) {
  const long before = live();
  {
    const Stream doomed = must(device.create_stream());
    auto held = std::tuple(doomed, iota(4), must(device.create_event()), must(device.load(loaded.module())));
    Gate gate(doomed);  // After the load, which may wait for all work.
    ASSERT_OK(doomed.add_callback([held = std::move(held)] {}));
    const Event after = must(device.create_event());
    ASSERT_OK(doomed.record(after));
    ASSERT_OK(stream.wait_event(after));
  }
  ASSERT_OK(stream.wait());
  ASSERT_OK(device.allocate<float>(0));  // Any allocation or destruction finishes what had to wait.
  EXPECT_EQ(live(), before);
  EXPECT_THAT(diagnostics, ElementsAre());
}

TEST_F(Callbacks, LeaveWhatTheyDropToAnotherThreadAndNeedNoLockThatAFreeHolds) {
  const auto owner = iota(1);
  auto freed_here = iota(1);
  std::thread::id released_on;
  const auto note_thread = [](void* id) { *static_cast<std::thread::id*>(id) = std::this_thread::get_id(); };
  ASSIGN(auto dropped_there, device.wrap(owner.native(), 1, {note_thread, &released_on}));
  ASSIGN(const auto waits, testing::inject({.point = FaultPoint::kDriver, .function = "cuEventQuery", .nth = 0}));
  ASSERT_OK(stream.add_callback([&] {
    while (waits.calls() == 0) std::this_thread::yield();  // Until the free below is waiting for this callback.
    dropped_there = {};
    EXPECT_EQ(released_on, std::thread::id());
    EXPECT_THAT(device.allocate<float>(1), FailsWith(Code::kInvalidState));
    EXPECT_OK(runtime.emit({.message = "from a callback"}));
  }));
  EXPECT_OK(freed_here.close());
  EXPECT_EQ(released_on, std::this_thread::get_id());
  EXPECT_THAT(diagnostics, ElementsAre(HasSubstr("from a callback")));
}

TEST_F(Callbacks, ThatDropPoolMemoryDoNotPileItUp) {
  const long before = live("memory");
  for (int i = 0; i < 20; ++i) {
    ASSERT_OK(stream.add_callback([scratch = must(stream.allocate<float>(4))] {}));
    ASSERT_OK(stream.wait());
  }
  EXPECT_LE(live("memory"), before + 1);
}

TEST_F(Callbacks, OfAnotherLibraryMayDropABuffer) {
  SKIP_UNLESS_EMULATOR("NVIDIA's driver need not refuse a call from a callback");
  const long before = live("memory");
  auto buffer = iota(4);
  ASSERT_OK(TILLER_CU(device, cuLaunchHostFunc)(
      stream.native(), [](void* held) { *static_cast<Buffer<float>*>(held) = {}; }, &buffer));
  ASSERT_OK(stream.wait());
  ASSERT_OK(device.allocate<float>(0));
  EXPECT_EQ(live("memory"), before);
}

TEST_F(Callbacks, KeepTheirDataWhenTheyCannotBeQueued) {
  ASSIGN(const auto injection,
         testing::inject({.point = FaultPoint::kDriver, .function = "cuStreamAddCallback", .status = 2}));
  const auto never = [](void*) { ADD_FAILURE(); };
  EXPECT_THAT(stream.add_callback(never, nullptr, never), FailsWith(Code::kOutOfMemory));
  EXPECT_THAT(stream.add_callback(nullptr, nullptr, never), FailsWith(Code::kArgumentNull));
}

}  // namespace
}  // namespace tiller::test
