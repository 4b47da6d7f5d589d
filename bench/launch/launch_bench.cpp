// The time that a launch takes on a driver that does nothing, and how it scales to two threads.

#include <atomic>
#include <barrier>
#include <thread>

#include "launch/launchers.hpp"
#include "side_by_side.hpp"

namespace tiller::bench {
namespace {

void launch(benchmark::State& state, const char* language) {
  constexpr int kLaunches = 2000;
  const Launcher ours = make_launcher(language, "cover");
  const Launcher raw = make_launcher("raw", "cover");
  const auto timed = [](const Launcher& launcher) { return seconds_for([&] { launcher(kLaunches); }); };
  side_by_side(
      state, kLaunches, [&] { return timed(ours); }, [&] { return timed(raw); });
}
BENCHMARK_CAPTURE(launch, cpp, "cpp");
BENCHMARK_CAPTURE(launch, c, "c");

// The time for each launch when two threads share the work, beside one thread alone. Perfect scaling is a ratio of 0.5.
void two_threads(benchmark::State& state, const char* language) {
  if (std::thread::hardware_concurrency() < 2) return state.SkipWithError("needs two cores");
  constexpr int kLaunches = 1'000'000;
  const Launcher mine = make_launcher(language, "cover");
  std::barrier together(2);
  std::atomic<bool> done = false;
  std::thread other([&] {
    const Launcher its = make_launcher(language, "cover");
    together.arrive_and_wait();
    for (together.arrive_and_wait(); !done; together.arrive_and_wait()) {
      its(kLaunches / 2);
      together.arrive_and_wait();
    }
  });
  together.arrive_and_wait();
  const auto both = [&] {
    together.arrive_and_wait();
    mine(kLaunches / 2);
    together.arrive_and_wait();
  };
  side_by_side(
      state, kLaunches, [&] { return seconds_for(both); }, [&] { return seconds_for([&] { mine(kLaunches); }); });
  done = true;
  together.arrive_and_wait();
  other.join();
}
BENCHMARK_CAPTURE(two_threads, cpp, "cpp")->Iterations(31);
BENCHMARK_CAPTURE(two_threads, c, "c")->Iterations(31);

}  // namespace
}  // namespace tiller::bench
