// Captures, callbacks, shared events, Runtimes, time-outs and drops, in a seeded order on six threads.

#include <array>
#include <mutex>
#include <random>
#include <thread>

#include "support/testing.hpp"
#include "sweep/stage.hpp"
#include "tiller/tiller.hpp"

namespace tiller::test {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kCount = R"(
#include <tiller/device.cuh>
extern "C" __global__ void count(tiller::Checks checks, int* total, const int* ones) {
  TILLER_CHECK(checks, *ones == 1, "read {} from memory that was freed too soon", *ones);
  ++*total;
})";

// What the threads share.
struct Commons {
  Event event() {
    const std::lock_guard lock(mutex);
    return shared_event;
  }

  // What is left here is dropped by whichever thread comes next.
  void leave(AnyBuffer buffer) {
    const std::lock_guard lock(mutex);
    std::swap(left, buffer);
  }

  Module module;
  Event shared_event;
  AnyBuffer left;
  std::mutex mutex;
};

class Worker {
 public:
  Worker(Commons& commons, unsigned seed) : commons_(commons), random_(seed) {
    start_again();
    total_ = must(stream_.upload(std::array{0}));
  }

  void act() {
    switch (random_() % 10) {
      case 0: must(stream_.wait()); return start_again();
      case 1: return capture_and_replay();
      case 2: return must(stream_.add_callback([held = ones(), kernel = kernel_, device = device_] {}));
      case 3: return must(stream_.record(commons_.event()));
      case 4: return ask_whether_ready();
      case 5: return expect_success_or(Code::kTimedOut, stream_.wait(0ms));
      case 6: return join_whatever_was_recorded();
      case 7: return commons_.leave(launch(ones()));
      case 8: return must(launch(ones()).close());
      default: launch(ones());
    }
  }

  void expect_every_launch_ran() const {
    int total[1];
    ASSERT_OK(stream_.download(total_, total));
    EXPECT_EQ(total[0], launches_);
  }

 private:
  template <class T>
  static void expect_success_or(Code code, const Result<T>& result) {
    if (!result) {
      EXPECT_THAT(result, FailsWith(code));
    }
  }

  void start_again() {
    device_ = must(make_runtime().device(0));
    kernel_ = must(must(device_.load(commons_.module)).kernel("count"));
    stream_ = must(device_.create_stream());
  }

  Buffer<int> ones() {
    auto buffer = must(random_() % 2 == 0 ? device_.allocate<int>(1) : stream_.allocate<int>(1));
    must(stream_.fill(buffer, 1));
    return buffer;
  }

  Buffer<int> launch(Buffer<int> input) {
    must(stream_.launch(kernel_, {.grid = 1, .block = 1}, total_, input));
    ++launches_;
    return input;
  }

  // The event may be part of a capture that is open, which Tiller refuses, or over, which the driver does.
  void ask_whether_ready() {
    const Result<bool> ready = commons_.event().ready();
    if (ready || ready.error().is(Code::kInvalidState)) return;
    EXPECT_THAT(ready, FailsWith(Code::kInvalidArgument));
  }

  // Another thread's stream may join through the shared event, and never rejoin, which fails the capture.
  void capture_and_replay() {
    const Result<Graph> graph = stream_.capture([&, input = ones()]() -> Result<void> {
      TILLER_TRY(stream_.launch(kernel_, {.grid = 1, .block = 1}, total_, input));
      TILLER_TRY(device_.allocate<int>(1));
      return random_() % 2 == 0 ? stream_.record(commons_.event()) : stream_.add_callback([] {});
    });
    expect_success_or(Code::kInvalidState, graph);
    if (!graph) return;
    must(stream_.launch(*graph));
    ++launches_;
  }

  // The stream may be drawn into a capture, and must work again once that has ended.
  void join_whatever_was_recorded() {
    const Stream joiner = must(device_.create_stream());
    ignore(joiner.wait_event(commons_.event()));
    Result<void> waited = joiner.wait();
    for (int tries = 0; !waited && tries < 20000; ++tries) {
      std::this_thread::sleep_for(1ms);
      waited = joiner.wait();
    }
    EXPECT_OK(waited);
  }

  Commons& commons_;
  std::minstd_rand random_;
  Device device_;
  Kernel kernel_;
  Stream stream_;
  Buffer<int> total_;
  int launches_ = 0;
};

TEST(MixedThreads, LoseNoWorkFreeNothingInUseAndLeakNothing) {
  const char* chosen = std::getenv("TILLER_TEST_SEED");
  const unsigned seed = chosen != nullptr ? std::atoi(chosen) : 1;
  SCOPED_TRACE("TILLER_TEST_SEED=" + std::to_string(seed));
  const Stage stage;
  const Module module =
      must(compile(stage.runtime, {.source = kCount, .targets = {stage.device.target()}, .cache = false}));
  const Census before = stage.census();
  {
    Commons commons{module, must(stage.device.create_event()), {}, {}};
    std::array<std::jthread, 6> threads;
    for (unsigned index = 0; index < threads.size(); ++index) {
      threads[index] = std::jthread([&, index] {
        Worker worker(commons, 6 * seed + index);
        for (int i = 0; i < (on_emulator() ? 1000 : 100); ++i) worker.act();
        worker.expect_every_launch_ran();
      });
    }
  }
  EXPECT_EQ(stage.census(before.bytes), before);
}

}  // namespace
}  // namespace tiller::test
