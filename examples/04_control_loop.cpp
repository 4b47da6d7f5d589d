// A control loop that allocates nothing after start-up, and keeps its last command when the GPU misses a deadline.
// It counts Tiller's allocations through set_allocator, and fails if the loop made any.

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <tiller/tiller.hpp>

namespace {

using namespace std::chrono_literals;

// `stall` stands in for whatever holds a real GPU up: the kernel waits while it is set.
constexpr const char* kSource = R"(
__global__ void control(const float* position, float target, float* command, const volatile int* stall) {
  while (*stall != 0) {
  }
  *command = 0.5f * (target - *position);
})";

constexpr float kTarget = 10;
constexpr auto kBudget = 20ms;

std::atomic<size_t> allocations = 0;

class Controller {
 public:
  static tiller::Result<Controller> start() {
    TILLER_TRY_ASSIGN(auto runtime, tiller::Runtime::create({.allow_emulator = true}));
    TILLER_TRY_ASSIGN(auto device, runtime.device(0));
    std::printf("using %s\n", device.name().data());
    TILLER_TRY_ASSIGN(auto module, tiller::compile(runtime, {.source = kSource, .targets = {device.target()}}));

    // Mapped memory needs no copies, and so no call that blocks.
    Controller made;
    TILLER_TRY_ASSIGN(made.kernel_, TILLER_TRY_VALUE(device.load(module)).kernel("control"));
    TILLER_TRY_ASSIGN(made.stream_, device.create_stream({.priority = device.properties().highest_stream_priority}));
    TILLER_TRY_ASSIGN(made.position_, device.allocate<float>(1, tiller::Memory::kMapped));
    TILLER_TRY_ASSIGN(made.command_, device.allocate<float>(1, tiller::Memory::kMapped));
    TILLER_TRY_ASSIGN(made.stall_, device.allocate<int>(1, tiller::Memory::kMapped));
    return made;
  }

  // The next command, or kTimedOut.
  tiller::Result<float> step(float position, tiller::Deadline deadline) const {
    // Late work from the last cycle still owns the buffers, and its answer is stale.
    TILLER_TRY(stream_.wait(deadline));
    TILLER_TRY_VALUE(position_.host())[0] = position;
    TILLER_TRY(stream_.launch(kernel_, {.grid = 1, .block = 1}, position_, kTarget, command_, stall_));
    TILLER_TRY(stream_.wait(deadline));
    return TILLER_TRY_VALUE(command_.host())[0];
  }

  void stall(bool on) const { std::atomic_ref(tiller::must(stall_.host())[0]) = on ? 1 : 0; }

 private:
  tiller::Kernel kernel_;
  tiller::Stream stream_;
  tiller::Buffer<float> position_;
  tiller::Buffer<float> command_;
  tiller::Buffer<int> stall_;
};

}  // namespace

int main() {
  tiller::must(tiller::set_allocator({[](size_t size, void*) { return ++allocations, std::malloc(size); },
                                      [](void* block, size_t, void*) { std::free(block); }}));
  const Controller controller = tiller::must(Controller::start());
  const size_t at_start = allocations;

  float position = 0;
  float command = 0;
  int missed = 0;
  for (int cycle = 0; cycle < 12; ++cycle) {
    controller.stall(cycle == 3);
    const auto next = controller.step(position, std::chrono::steady_clock::now() + kBudget);
    if (next) {
      command = *next;
    } else if (next.error().is(tiller::Code::kTimedOut)) {
      ++missed;
    } else {
      tiller::print(next.error());
      return 1;
    }
    position += command;
    std::printf("cycle %2d: position %6.3f%s\n", cycle, position, next ? "" : "  (deadline missed, last command kept)");
  }
  std::printf("%d missed, %zu allocations in the loop\n", missed, allocations - at_start);
  return missed > 0 && allocations == at_start ? 0 : 1;
}
