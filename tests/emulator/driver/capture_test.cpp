// Stream capture and graphs, on either driver.
#include <thread>

#include "emulator/driver/fixtures.hpp"

namespace tiller::test {
namespace {

constexpr CUstreamCaptureMode kGlobal = CU_STREAM_CAPTURE_MODE_GLOBAL;
constexpr CUstreamCaptureMode kThreadLocal = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
constexpr CUstreamCaptureMode kRelaxed = CU_STREAM_CAPTURE_MODE_RELAXED;

using Captures = OnDevice;
using Graphs = OnDevice;

// Owns a graph and its instance.
class Graph {
 public:
  Graph() { must(CU(cuGraphCreate)(&graph_, 0)); }
  Graph(CUstream stream, const std::function<void()>& work) {
    must(CU(cuStreamBeginCapture)(stream, kGlobal));
    work();
    must(CU(cuStreamEndCapture)(stream, &graph_));
  }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() {
    if (executable_ != nullptr) CU(cuGraphExecDestroy)(executable_);
    CU(cuGraphDestroy)(graph_);
  }

  operator CUgraph() const { return graph_; }

  CUgraphExec executable() {
    if (executable_ == nullptr) must(CU(cuGraphInstantiate)(&executable_, graph_, 0));
    return executable_;
  }

  void run(CUstream stream) {
    must(CU(cuGraphLaunch)(executable(), stream));
    must(CU(cuStreamSynchronize)(stream));
  }

 private:
  CUgraph graph_ = nullptr;
  CUgraphExec executable_ = nullptr;
};

// The parameters of a node that appends a digit to a number.
struct Append {
  Append(const DeviceArray<int>& to, int appended) : number(to.address()), digit(appended) {
    parameters.func = kernel("append");
    parameters.gridDimX = parameters.gridDimY = parameters.gridDimZ = 1;
    parameters.blockDimX = parameters.blockDimY = parameters.blockDimZ = 1;
    parameters.kernelParams = arguments;
  }

  CUgraphNode add_to(CUgraph graph, const std::vector<CUgraphNode>& after = {}) const {
    CUgraphNode node = nullptr;
    must(CU(cuGraphAddKernelNode)(&node, graph, after.data(), after.size(), &parameters));
    return node;
  }

  CUdeviceptr number;
  int digit;
  void* arguments[2] = {&number, &digit};
  CUDA_KERNEL_NODE_PARAMS parameters{};
};

CUresult end_capture(CUstream stream) {
  CUgraph graph = nullptr;
  const CUresult result = CU(cuStreamEndCapture)(stream, &graph);
  EXPECT_EQ(graph != nullptr, result == CUDA_SUCCESS);
  if (graph != nullptr) must(CU(cuGraphDestroy)(graph));
  return result;
}

// Whether a capture survives the call, which must then have succeeded.
bool survives(CUstreamCaptureMode mode, const std::function<CUresult()>& call) {
  const Stream stream;
  must(CU(cuStreamBeginCapture)(stream, mode));
  must(launch(kernel("nothing"), {.stream = stream}));
  const CUresult called = call();
  const CUresult ended = end_capture(stream);
  EXPECT_EQ(called, ended == CUDA_SUCCESS ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  return ended == CUDA_SUCCESS;
}

std::function<CUresult()> on_another_thread(const std::function<CUresult()>& call) {
  return [call] {
    CUresult result = CUDA_SUCCESS;
    std::thread([&] {
      use_device();
      result = call();
    }).join();
    return result;
  };
}

std::function<CUresult()> relaxed(const std::function<CUresult()>& call) {
  return [call] {
    CUstreamCaptureMode mode = kRelaxed;
    must(CU(cuThreadExchangeStreamCaptureMode)(&mode));
    const CUresult result = call();
    must(CU(cuThreadExchangeStreamCaptureMode)(&mode));
    return result;
  };
}

// `prepare` runs before each capture, and gives the call to make during it.
void expect_governed_by_mode(const std::function<std::function<CUresult()>()>& prepare) {
  EXPECT_FALSE(survives(kGlobal, prepare()));
  EXPECT_FALSE(survives(kGlobal, on_another_thread(prepare())));
  EXPECT_FALSE(survives(kThreadLocal, prepare()));
  EXPECT_TRUE(survives(kThreadLocal, on_another_thread(prepare())));
  EXPECT_TRUE(survives(kRelaxed, prepare()));
  EXPECT_TRUE(survives(kGlobal, relaxed(prepare())));
  EXPECT_TRUE(survives(kGlobal, on_another_thread(relaxed(prepare()))));
}

TEST_F(Captures, WorkIsRecordedNotRunAndThenReplays) {
  const Stream stream;
  const DeviceArray<int> number{9};
  std::atomic<int>* copied = mapped_int();
  std::atomic<int> host_calls = 0;
  Graph graph(stream, [&] {
    must(CU(cuMemsetD32Async)(number.address(), 1, 1, stream));
    must(launch(kernel("append"), {.stream = stream}, number, 2));
    must(CU(cuMemcpyAsync)(address_of(copied), number.address(), sizeof(int), stream));
    must(CU(cuLaunchHostFunc)(stream, count_call, &host_calls));
  });
  EXPECT_THAT(number.read(), ElementsAre(9));
  graph.run(stream);
  graph.run(stream);
  EXPECT_EQ(*copied, 12);
  EXPECT_EQ(host_calls, 2);
}

TEST_F(Captures, EventsForkAndJoinStreams) {
  const Stream stream;
  const Stream side;
  const Event event;
  const DeviceArray<int> number(1);
  Graph graph(stream, [&] {
    must(launch(kernel("append"), {.stream = stream}, number, 1));
    must(CU(cuEventRecord)(event, stream));
    must(CU(cuStreamWaitEvent)(side, event, 0));
    must(launch(kernel("append"), {.stream = side}, number, 2));
    must(CU(cuEventRecord)(event, side));
    must(CU(cuStreamWaitEvent)(stream, event, 0));
    must(launch(kernel("append"), {.stream = stream}, number, 3));
  });
  graph.run(side);
  EXPECT_THAT(number.read(), ElementsAre(123));
}

TEST_F(Captures, AForkMustBeJoined) {
  const Stream stream;
  const Stream side;
  const Event event;
  must(CU(cuStreamBeginCapture)(stream, kGlobal));
  must(CU(cuEventRecord)(event, stream));
  must(CU(cuStreamWaitEvent)(side, event, 0));
  must(launch(kernel("nothing"), {.stream = side}));
  EXPECT_EQ(end_capture(stream), CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
}

TEST_F(Captures, AfterAViolationTheStreamFailsUntilTheCaptureEnds) {
  const Stream stream;
  CUstreamCaptureStatus status{};
  must(CU(cuStreamBeginCapture)(stream, kRelaxed));
  EXPECT_EQ(CU(cuStreamQuery)(stream), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_OK(CU(cuStreamIsCapturing)(stream, &status));
  EXPECT_EQ(status, CU_STREAM_CAPTURE_STATUS_INVALIDATED);
  EXPECT_EQ(launch(kernel("nothing"), {.stream = stream}), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  EXPECT_EQ(end_capture(stream), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  EXPECT_OK(run(kernel("nothing"), {.stream = stream}));
}

TEST_F(Captures, EachMisuseHasItsOwnCode) {
  const Stream stream(CU_STREAM_DEFAULT);
  const Event event;
  const auto during_capture = [&](const std::function<CUresult()>& call) {
    must(CU(cuStreamBeginCapture)(stream, kGlobal));
    const CUresult result = call();
    end_capture(stream);
    return result;
  };
  EXPECT_EQ(CU(cuStreamBeginCapture)(nullptr, kGlobal), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_EQ(end_capture(stream), CUDA_ERROR_ILLEGAL_STATE);
  EXPECT_EQ(during_capture([&] { return CU(cuStreamBeginCapture)(stream, kGlobal); }), CUDA_ERROR_ILLEGAL_STATE);
  EXPECT_EQ(during_capture([] { return launch(kernel("nothing"), {}); }), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  EXPECT_EQ(during_capture(on_another_thread([&] { return end_capture(stream); })),
            CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
  must(CU(cuEventRecord)(event, stream));
  EXPECT_EQ(during_capture([&] { return CU(cuStreamWaitEvent)(stream, event, 0); }),
            CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
  EXPECT_EQ(during_capture([&] {
              must(CU(cuEventRecord)(event, stream));
              return CU(cuEventQuery)(event);
            }),
            CUDA_ERROR_CAPTURED_EVENT);
}

TEST_F(Captures, TheModeGovernsAllocating) {
  expect_governed_by_mode([] {
    return [] {
      CUdeviceptr memory = 0;
      return CU(cuMemAlloc)(&memory, 16);
    };
  });
}

TEST_F(Captures, TheModeGovernsFreeing) {
  expect_governed_by_mode([] {
    CUdeviceptr memory = 0;
    must(CU(cuMemAlloc)(&memory, 16));
    return [memory] { return CU(cuMemFree)(memory); };
  });
  expect_governed_by_mode([] { return [memory = mapped_int()] { return CU(cuMemFreeHost)(memory); }; });
}

TEST_F(Captures, TheModeGovernsUnloading) {
  expect_governed_by_mode([] {
    CUmodule module = nullptr;
    must(CU(cuModuleLoadData)(&module, kernels_ptx().c_str()));
    return [module] { return CU(cuModuleUnload)(module); };
  });
}

TEST_F(Captures, TheModeGovernsWaitingForAnotherStream) {
  const Stream other;
  expect_governed_by_mode([&] { return [&] { return CU(cuStreamSynchronize)(other); }; });
  expect_governed_by_mode([&] { return [&] { return CU(cuStreamQuery)(other); }; });
}

TEST_F(Captures, TheModeGovernsPoolMemoryOnAnotherStream) {
  const Stream other;
  std::vector<CUdeviceptr> unfreed;
  expect_governed_by_mode([&] { return [&] { return CU(cuMemAllocAsync)(&unfreed.emplace_back(), 4, other); }; });
  std::erase(unfreed, 0);
  expect_governed_by_mode([&] {
    must(CU(cuMemAllocAsync)(&unfreed.emplace_back(), 4, other));
    return [&] {
      const CUresult result = CU(cuMemFreeAsync)(unfreed.back(), other);
      if (result == CUDA_SUCCESS) unfreed.pop_back();
      return result;
    };
  });
  for (const CUdeviceptr address : unfreed) must(CU(cuMemFreeAsync)(address, other));
}

TEST_F(Captures, SynchronisingTheContextInvalidatesInEveryMode) {
  EXPECT_FALSE(survives(kRelaxed, on_another_thread([] { return CU(cuCtxSynchronize)(); })));
}

TEST_F(Captures, APeerCopyCannotBeCaptured) {
  const Stream stream;
  const DeviceArray<int> from(1);
  const DeviceArray<int> to(1);
  must(CU(cuStreamBeginCapture)(stream, kRelaxed));
  EXPECT_EQ(CU(cuMemcpyPeerAsync)(to.address(), current_context(), from.address(), current_context(), 4, stream),
            CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  EXPECT_EQ(end_capture(stream), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

TEST_F(Captures, MakingAndDestroyingStreamsAndEventsIsSafe) {
  EXPECT_TRUE(survives(kGlobal, [] {
    const Stream stream;
    const Event event;
    return CUDA_SUCCESS;
  }));
}

TEST_F(Captures, StreamOrderedMemoryIsAllocatedAnewAtEachLaunch) {
  const Stream stream;
  const DeviceArray<int> result(1);
  Graph graph(stream, [&] {
    CUdeviceptr scratch = 0;
    must(CU(cuMemAllocAsync)(&scratch, sizeof(int), stream));
    must(launch(kernel("store"), {.stream = stream}, scratch, 7));
    must(CU(cuMemcpyAsync)(result.address(), scratch, sizeof(int), stream));
    must(CU(cuMemFreeAsync)(scratch, stream));
  });
  graph.run(stream);
  graph.run(stream);
  EXPECT_THAT(result.read(), ElementsAre(7));
}

TEST_F(Graphs, NodesRunAfterTheirDependenciesWhicheverWasAddedFirst) {
  const DeviceArray<int> number(1);
  Graph graph;
  CUgraphNode last = Append(number, 3).add_to(graph);
  CUgraphNode first = Append(number, 1).add_to(graph);
  CUgraphNode middle = Append(number, 2).add_to(graph, {first});
  const auto add_edges = reinterpret_cast<CUresult (*)(CUgraph, const CUgraphNode*, const CUgraphNode*, size_t)>(
      driver_symbol("cuGraphAddDependencies"));
  must(add_edges(graph, &middle, &last, 1));
  graph.run(nullptr);
  EXPECT_THAT(number.read(), ElementsAre(123));

  CUgraphNode root = nullptr;
  size_t count = 1;
  EXPECT_OK(CU(cuGraphGetRootNodes)(graph, &root, &count));
  EXPECT_EQ(root, first);

  CUgraphExec cyclic = nullptr;
  must(add_edges(graph, &last, &first, 1));
  EXPECT_EQ(CU(cuGraphInstantiate)(&cyclic, graph, 0), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Graphs, UpdatingOrDestroyingOneLeavesPendingLaunchesAsTheyWere) {
  const Stream stream;
  const DeviceArray<int> number(1);
  std::optional<Graph> graph(std::in_place);
  CUgraphNode node = Append(number, 1).add_to(*graph);
  must(CU(cuGraphUpload)(graph->executable(), stream));
  Gate gate(stream);
  must(CU(cuGraphLaunch)(graph->executable(), stream));
  const Append second(number, 2);
  EXPECT_OK(CU(cuGraphExecKernelNodeSetParams)(graph->executable(), node, &second.parameters));
  must(CU(cuGraphLaunch)(graph->executable(), stream));
  graph.reset();
  EXPECT_EQ(CU(cuStreamQuery)(stream), CUDA_ERROR_NOT_READY);
  gate.open();
  must(CU(cuStreamSynchronize)(stream));
  EXPECT_THAT(number.read(), ElementsAre(12));
}

TEST_F(Graphs, AWholeUpdateNeedsTheSameTopology) {
  const DeviceArray<int> number(1);
  Graph graph;
  const Graph other;
  CUgraphExecUpdateResultInfo outcome{};
  Append(number, 1).add_to(graph);
  CUgraphNode node = Append(number, 2).add_to(other);
  EXPECT_OK(CU(cuGraphExecUpdate)(graph.executable(), other, &outcome));
  graph.run(nullptr);
  EXPECT_THAT(number.read(), ElementsAre(2));

  Append(number, 3).add_to(other, {node});
  EXPECT_EQ(CU(cuGraphExecUpdate)(graph.executable(), other, &outcome), CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
  EXPECT_EQ(outcome.result, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED);
}

TEST_F(Graphs, AnEventNodeIsRecordedByEachLaunch) {
  const Stream stream;
  const Event event;
  Graph graph;
  CUgraphNode node = nullptr;
  must(CU(cuGraphAddEventRecordNode)(&node, graph, nullptr, 0, event));
  must(CU(cuGraphUpload)(graph.executable(), stream));
  Gate gate(stream);
  must(CU(cuGraphLaunch)(graph.executable(), stream));
  EXPECT_EQ(CU(cuEventQuery)(event), CUDA_ERROR_NOT_READY);
  EXPECT_TRUE(gate.holds_up([&] { return CU(cuEventSynchronize)(event); }));
}

TEST_F(Graphs, AKernelNodeRefusesAZeroGrid) {
  const DeviceArray<int> number(1);
  Append append(number, 1);
  append.parameters.gridDimX = 0;
  CUgraph graph = nullptr;
  CUgraphNode node = nullptr;
  must(CU(cuGraphCreate)(&graph, 0));
  EXPECT_EQ(CU(cuGraphAddKernelNode)(&node, graph, nullptr, 0, &append.parameters), CUDA_ERROR_INVALID_VALUE);
  must(CU(cuGraphDestroy)(graph));
}

}  // namespace
}  // namespace tiller::test
