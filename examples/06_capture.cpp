// Record a run of launches once, replay it as one graph, and time that with events.

#include <cstdio>
#include <tiller/tiller.hpp>

namespace {

constexpr int kLaunches = 50;
constexpr int kReplays = 20;

tiller::Result<void> run() {
  TILLER_TRY_ASSIGN(auto runtime, tiller::Runtime::create({.allow_emulator = true}));
  TILLER_TRY_ASSIGN(auto device, runtime.device(0));
  TILLER_TRY_ASSIGN(auto module, tiller::compile(runtime, {.source = "__global__ void count(int* total) { ++*total; }",
                                                           .targets = {device.target()}}));
  TILLER_TRY_ASSIGN(auto kernel, TILLER_TRY_VALUE(device.load(module)).kernel("count"));
  TILLER_TRY_ASSIGN(auto stream, device.create_stream());
  int total[] = {0};
  TILLER_TRY_ASSIGN(auto buffer, stream.upload(total));

  TILLER_TRY(stream.begin_capture());
  for (int i = 0; i < kLaunches; ++i) TILLER_TRY(stream.launch(kernel, {.grid = 1, .block = 1}, buffer));
  TILLER_TRY_ASSIGN(auto graph, stream.end_capture());

  TILLER_TRY_ASSIGN(auto start, device.create_event());
  TILLER_TRY_ASSIGN(auto end, device.create_event());
  TILLER_TRY(stream.record(start));
  for (int i = 0; i < kReplays; ++i) TILLER_TRY(stream.launch(graph));
  TILLER_TRY(stream.record(end));
  TILLER_TRY(stream.download(buffer, total));

  TILLER_TRY_ASSIGN(const double seconds, end.seconds_since(start));
  std::printf("%d launches took %.2f ms on %s\n", total[0], seconds * 1e3, device.name().data());
  TILLER_ENSURE(total[0] == kLaunches * kReplays, tiller::Code::kUnknown, "counted {}", total[0]);
  return {};
}

}  // namespace

int main() { tiller::must(run()); }
