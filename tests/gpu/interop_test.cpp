#include <dlpack/dlpack.h>

#include <thread>

#include "gpu/fixture.hpp"
#include "tiller/driver.hpp"

namespace tiller::test {
namespace {

class Interop : public GpuTest {
 protected:
  CUcontext current() const {
    CUcontext context = nullptr;
    must(TILLER_CU(runtime, cuCtxGetCurrent)(&context));
    return context;
  }

  // Describes `buffer` as a foreign library would, and counts its deletions.
  DLManagedTensor tensor(const AnyBuffer& buffer, std::span<int64_t> shape, int64_t* strides = nullptr) {
    return {
        {buffer.native(), {kDLCUDA, 0}, static_cast<int>(shape.size()), {kDLFloat, 32, 1}, shape.data(), strides, 0},
        &deletions_,
        [](DLManagedTensor* self) { ++*static_cast<int*>(self->manager_ctx); }};
  }

  int deletions_ = 0;
};

auto cannot_share(const char* reason) { return FailsWith(Code::kInvalidInterop, HasSubstr(reason)); }

TEST_F(Interop, EveryObjectGivesAHandleThatTheDriverKnows) {
  CUcontext context = nullptr;
  ASSERT_OK(TILLER_CU(device, cuStreamGetCtx)(stream.native(), &context));
  EXPECT_EQ(context, device.native());
  CUfunction function = nullptr;
  ASSERT_OK(TILLER_CU(device, cuModuleGetFunction)(&function, loaded.native(), "scale"));
  EXPECT_EQ(function, kernel("scale").native());
  ASSIGN(const Event event, device.create_event());
  EXPECT_OK(TILLER_CU(device, cuEventQuery)(event.native()));
  const auto values = iota(2);
  float second = 0;
  ASSERT_OK(TILLER_CU(device, cuMemcpyDtoH)(&second, reinterpret_cast<CUdeviceptr>(values.native() + 1), 4));
  EXPECT_EQ(second, 1);
}

TEST_F(Interop, ForeignAndDefaultStreamsAreBorrowed) {
  CUstream foreign = nullptr;
  ASSERT_OK(TILLER_CU(device, cuStreamCreate)(&foreign, 0));
  const auto values = upload<float>({0});
  for (CUstream native : {foreign, CUstream{}, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD}) {
    ASSIGN(const Stream borrowed, device.wrap_stream(native));
    EXPECT_EQ(borrowed.native(), native);
    ASSERT_OK(borrowed.launch(kernel("increment"), cover(1), values, 1.0f));
    ASSERT_OK(borrowed.launch(kernel("require_positive"), kOneThread, 0));
    EXPECT_THAT(borrowed.wait(), FailsWith(Code::kKernelCheckFailed));
  }
  EXPECT_THAT(read(values), ElementsAre(4));
  EXPECT_THAT(must(device.wrap_stream(nullptr)).begin_capture(), FailsWith(Code::kInvalidState, HasSubstr("legacy")));
  EXPECT_OK(TILLER_CU(device, cuStreamDestroy)(foreign));
}

TEST_F(Interop, ForeignMemoryIsReleasedOnceAfterItsWork) {
  ASSIGN(const auto owner, device.allocate<float>(2, Memory::kMapped));
  std::span<float> host = must(owner.host());
  host[1] = 1;
  const Kernel increment = kernel("increment");
  const auto note_value = [](void* self) {
    (*static_cast<std::span<float>*>(self))[0] = (*static_cast<std::span<float>*>(self))[1];
  };
  ASSIGN(auto wrapped, device.wrap(owner.native() + 1, 1, {note_value, &host}));
  EXPECT_EQ(wrapped.memory(), Memory::kMapped);
  ASSERT_OK(stream.add_callback([] { std::this_thread::sleep_for(20ms); }));
  ASSERT_OK(stream.launch(increment, cover(1), wrapped, 1.0f));
  ASSERT_OK(wrapped.close());
  EXPECT_EQ(host[0], 2);
}

TEST_F(Interop, RegisteredMemoryIsOfferedToTheHostOnlyAtTheHostsAddress) {
  alignas(4096) static float host[1024] = {};
  CUdeviceptr address = 0;
  ASSERT_OK(TILLER_CU(device, cuMemHostRegister)(host, sizeof host, CU_MEMHOSTREGISTER_DEVICEMAP));
  ASSERT_OK(TILLER_CU(device, cuMemHostGetDevicePointer)(&address, host, 0));
  ASSIGN(const auto for_kernels, device.wrap(reinterpret_cast<float*>(address), 1));
  const bool one_address = for_kernels.native() == host;
  EXPECT_EQ(for_kernels.memory(), one_address ? Memory::kMapped : Memory::kDevice);
  EXPECT_EQ(must(device.wrap(host, 1)).memory(), one_address ? Memory::kMapped : Memory::kPinned);
  ASSERT_OK(stream.launch(kernel("increment"), cover(1), for_kernels, 1.0f));
  ASSERT_OK(stream.wait());
  EXPECT_EQ(host[0], 1);
  EXPECT_OK(TILLER_CU(device, cuMemHostUnregister)(host));
}

TEST_F(Interop, MemoryThatKernelsCannotUseIsRefusedWithTheReason) {
  const Release never{[](void*) { ADD_FAILURE(); }};
  const auto owner = iota(4);
  float on_stack[4];
  EXPECT_THAT(device.wrap(on_stack, 4, never), cannot_share("ordinary host memory"));
  EXPECT_THAT(device.wrap(owner.native() + 1, 1 << 24, never), cannot_share("but its allocation ends after"));
  EXPECT_THAT(device.wrap(kElementType<double>, owner.native() + 1, 1, never), cannot_share("not aligned to 8"));
  EXPECT_THAT(device.wrap<float>(nullptr, 1, never), FailsWith(Code::kArgumentNull));
  EXPECT_FALSE(must(device.wrap<const float>(owner.native(), 4)).writable());
}

TEST_F(Interop, VirtualMemoryIsWrappedOnlyAsFarAsItIsMapped) {
  constexpr size_t kPage = 2 << 20;
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUdeviceptr base = 0;
  ASSERT_OK(TILLER_CU(device, cuMemAddressReserve)(&base, 8 * kPage, 0, 0, 0));
  for (const size_t page : {0, 1, 3}) {
    CUmemGenericAllocationHandle handle = 0;
    ASSERT_OK(TILLER_CU(device, cuMemCreate)(&handle, kPage, &properties, 0));
    ASSERT_OK(TILLER_CU(device, cuMemMap)(base + page * kPage, kPage, 0, handle, 0));
    ASSERT_OK(TILLER_CU(device, cuMemSetAccess)(base + page * kPage, kPage, &access, 1));
    ASSERT_OK(TILLER_CU(device, cuMemRelease)(handle));
  }
  auto* start = reinterpret_cast<char*>(base);
  ASSIGN(const auto across_two, device.wrap(start + kPage - 2, 4));
  ASSERT_OK(stream.fill(across_two, 'x'));
  EXPECT_THAT(read<char>(across_two), ElementsAre('x', 'x', 'x', 'x'));
  EXPECT_OK(device.wrap(start, 2 * kPage));
  EXPECT_THAT(device.wrap(start, 2 * kPage + 1), cannot_share("only 4194304 are mapped"));
  EXPECT_THAT(device.wrap(start, 4 * kPage), cannot_share("only 4194304 are mapped"));
  EXPECT_THAT(device.wrap(start + 2 * kPage, 1), FailsWith(Code::kInvalidInterop));
  for (const size_t page : {0, 1, 3}) EXPECT_OK(TILLER_CU(device, cuMemUnmap)(base + page * kPage, kPage));
  EXPECT_OK(TILLER_CU(device, cuMemAddressFree)(base, 8 * kPage));
}

TEST_F(Interop, AnEventInAnotherLibrarysCaptureIsNotAskedAboutAndCanStillForkIt) {
  const Stream theirs = must(device.wrap_stream(stream.native()));
  const Stream branch = must(device.create_stream());
  const Event event = must(device.create_event());
  const auto captured = FailsWith(Code::kInvalidState, HasSubstr("capture"));
  ASSERT_OK(TILLER_CU(device, cuStreamBeginCapture)(theirs.native(), CU_STREAM_CAPTURE_MODE_GLOBAL));
  ASSERT_OK(theirs.record(event));
  EXPECT_THAT(event.ready(), captured);
  EXPECT_THAT(event.wait(), captured);
  EXPECT_THAT(event.seconds_since(event), captured);
  ASSERT_OK(branch.wait_event(event));
  EXPECT_THAT(branch.wait(), captured);
  ASSERT_OK(branch.record(event));
  ASSERT_OK(theirs.wait_event(event));
  CUgraph graph = nullptr;
  ASSERT_OK(TILLER_CU(device, cuStreamEndCapture)(theirs.native(), &graph));
  ASSERT_OK(TILLER_CU(device, cuGraphDestroy)(graph));
  ASSERT_OK(branch.record(event));
  EXPECT_OK(event.wait());
}

TEST_F(Interop, ATimedWaitBringsOutWhatAKernelPrinted) {
  const Event event = must(device.create_event());
  for (const bool on_event : {false, true}) {
    ::testing::internal::CaptureStdout();
    must(stream.launch(kernel("greet"), kOneThread));
    must(stream.record(event));
    must(on_event ? event.wait(20s) : stream.wait(20s));
    EXPECT_EQ(::testing::internal::GetCapturedStdout(), "hello");
  }
}

TEST_F(Interop, DlpackTakesPinnedMemoryThatCallsItselfTheCpus) {
  float ordinary[4];
  int64_t shape[] = {4};
  const auto pinned = must(device.allocate<float>(4, Memory::kPinned));
  DLManagedTensor managed = tensor(pinned, shape);
  managed.dl_tensor.device.device_type = kDLCPU;
  EXPECT_EQ(must(from_dlpack(device, &managed)).native(), pinned.native());
  managed.dl_tensor.data = ordinary;
  EXPECT_THAT(from_dlpack(device, &managed), cannot_share("ordinary host memory, which must be uploaded"));
  EXPECT_EQ(deletions_, 1);
}

TEST_F(Interop, DlpackNamesWhicheverDeviceTheMemorySuits) {
  const auto exported_as = [&](Memory memory, DlpackDevice wanted) {
    const Result<DLManagedTensor*> made = to_dlpack_as(must(device.allocate<float>(1, memory)), wanted);
    if (!made) return made.error().is(Code::kInvalidInterop) ? 0 : -1;
    const int type = (*made)->dl_tensor.device.device_type;
    (*made)->deleter(*made);
    return type;
  };
  const auto each_kind = [&](DlpackDevice wanted) {
    return std::vector{exported_as(Memory::kDevice, wanted), exported_as(Memory::kPinned, wanted),
                       exported_as(Memory::kMapped, wanted), exported_as(Memory::kManaged, wanted)};
  };
  EXPECT_THAT(each_kind(DlpackDevice::kExact), ElementsAre(kDLCUDA, kDLCUDAHost, kDLCUDAHost, kDLCUDAManaged));
  EXPECT_THAT(each_kind(DlpackDevice::kCuda), ElementsAre(kDLCUDA, 0, kDLCUDA, kDLCUDA));
  EXPECT_THAT(each_kind(DlpackDevice::kCpu), ElementsAre(0, kDLCPU, kDLCPU, kDLCPU));
  EXPECT_THAT(to_dlpack_as(iota(1), static_cast<DlpackDevice>(3)), FailsWith(Code::kArgumentOutOfRange));
}

TEST_F(Interop, ExportedPoolMemoryOutlastsTheImportersOwnStream) {
  const auto seen = must(device.allocate<float>(1, Memory::kPinned));
  ASSIGN(auto pooled, stream.allocate<float>(1));
  ASSERT_OK(stream.fill(pooled, 7.0f));
  ASSERT_OK(stream.wait());
  ASSIGN(DLManagedTensor* const exported, to_dlpack(pooled));
  pooled = {};

  CUstream theirs = nullptr;
  auto* from = static_cast<float*>(exported->dl_tensor.data);
  float* to = seen.native();
  int count = 1;
  void* arguments[] = {&from, &to, &count};
  *to = 0;
  ASSERT_OK(TILLER_CU(device, cuStreamCreate)(&theirs, CU_STREAM_NON_BLOCKING));
  ASSERT_OK(TILLER_CU(device, cuLaunchHostFunc)(
      theirs, [](void*) { std::this_thread::sleep_for(50ms); }, nullptr));
  ASSERT_OK(TILLER_CU(device, cuLaunchKernel)(kernel("add").native(), 1, 1, 1, 1, 1, 1, 0, theirs, arguments, nullptr));
  exported->deleter(exported);
  EXPECT_EQ(*to, 7);
  EXPECT_OK(TILLER_CU(device, cuStreamSynchronize)(theirs));
  EXPECT_OK(TILLER_CU(device, cuStreamDestroy)(theirs));
}

TEST_F(Interop, EightBitFloatsSuitAKernelThatTakesCudasOwnTypes) {
  constexpr std::string_view kSource = R"(
#include <cuda_fp8.h>
__global__ void first_byte(const __nv_fp8_e4m3* from, __nv_fp8_e4m3 more, int* to) { *to = from->__x + more.__x; })";
  constexpr ElementType kE4m3 = {TypeCode::kFloat8E4M3, 8, 1};
  const uint8_t one = 0x38;
  ASSIGN(const Module module, compile(runtime, {.source = kSource, .targets = {device.target()}, .cache = false}));
  ASSIGN(const AnyBuffer eights, stream.upload(kElementType<uint8_t>, &one, 1).and_then([&](const AnyBuffer& bytes) {
    return bytes.reinterpret(kE4m3);
  }));
  const auto out = upload<int>({0});
  ASSERT_OK(stream.launch(must(must(device.load(module)).kernel("first_byte")), kOneThread, eights,
                          Argument::scalar(kE4m3, &one), out));
  EXPECT_THAT(read<int>(out), ElementsAre(2 * one));
  EXPECT_THAT(stream.launch(kernel("scale"), kOneThread, 1.0f, eights, 1),
              FailsWith(Code::kInvalidArgument, HasSubstr("buffer of f8e4m3")));
}

TEST_F(Interop, DlpackTensorsComeInWithStridesAndOffsets) {
  const auto owner = iota(12);
  int64_t shape[] = {2, 3};
  int64_t strides[] = {-4, 2};
  DLManagedTensor dense = tensor(owner, shape);
  DLManagedTensor strided = tensor(owner, shape, strides);
  strided.dl_tensor.byte_offset = 5 * sizeof(float);
  {
    ASSIGN(const View first, from_dlpack(device, &dense));
    ASSIGN(const View second, from_dlpack(device, &strided));
    EXPECT_THAT(read(first), ElementsAre(0, 1, 2, 3, 4, 5));
    EXPECT_THAT(read(second), ElementsAre(5, 7, 9, 1, 3, 5));
    EXPECT_EQ(deletions_, 0);
  }
  EXPECT_EQ(deletions_, 2);
}

TEST_F(Interop, DlpackTensorsThatCannotBeSharedStayTheCallers) {
  const auto owner = iota(4);
  int64_t shape[9] = {4, 1, 1, 1, 1, 1, 1, 1, 1};
  const auto altered = [&](const auto& change) {
    DLManagedTensor managed = tensor(owner, {shape, 1});
    change(managed.dl_tensor);
    return from_dlpack(device, &managed);
  };
  int64_t far = INT64_MAX;
  int64_t wide = 1 << 24;
  EXPECT_THAT(altered([](DLTensor& t) { t.device.device_type = kDLCPU; }), cannot_share("ordinary host memory"));
  EXPECT_THAT(altered([](DLTensor& t) { t.device.device_type = kDLVulkan; }), cannot_share("not CUDA"));
  EXPECT_THAT(altered([](DLTensor& t) { t.device.device_id = 3; }), cannot_share("on device 3, not on device 0"));
  EXPECT_THAT(altered([](DLTensor& t) { t.dtype.bits = 4; }), cannot_share("4 bits"));
  EXPECT_THAT(altered([](DLTensor& t) { t.ndim = 9; }), cannot_share("9 axes"));
  EXPECT_THAT(altered([](DLTensor& t) { t.shape = nullptr; }), cannot_share("shape is missing"));
  EXPECT_THAT(altered([&](DLTensor& t) { t.strides = &far; }), cannot_share("overflow"));
  EXPECT_THAT(altered([&](DLTensor& t) { t.strides = &wide; }), cannot_share("allocation ends"));
  EXPECT_THAT(from_dlpack(device, nullptr), FailsWith(Code::kArgumentNull));
  EXPECT_EQ(deletions_, 0);
}

TEST_F(Interop, DlpackTensorsGoOutAndKeepTheirMemoryAlive) {
  const long before = live("memory");
  ASSIGN(DLManagedTensor * exported, to_dlpack(must(must(must(iota(6).view({2, 3})).transpose()).slice(0, 1, 3))));
  const DLTensor& described = exported->dl_tensor;
  EXPECT_EQ(described.device.device_type, kDLCUDA);
  EXPECT_THAT(std::vector(described.strides, described.strides + described.ndim), ElementsAre(1, 3));
  EXPECT_THAT(read(must(from_dlpack(device, exported))), ElementsAre(1, 4, 2, 5));
  EXPECT_EQ(live("memory"), before);
  EXPECT_THAT(to_dlpack(iota(1).read_only()), cannot_share("read-only"));
  EXPECT_THAT(to_dlpack(must(device.allocate<std::array<int, 3>>(1))), cannot_share("struct of 12 bytes"));
}

TEST_F(Interop, AGuardMakesTheDeviceCurrentAndThenPutsBackWhatWas) {
  EXPECT_EQ(current(), nullptr);
  {
    ASSIGN(DeviceGuard outer, device.make_current());
    ASSIGN(DeviceGuard inner, device.make_current());
    EXPECT_THAT(read(iota(1)), ElementsAre(0));
    EXPECT_EQ(current(), device.native());
    EXPECT_THAT(outer.close(), FailsWith(Code::kInvalidState, HasSubstr("newer")));
    std::thread([&] { EXPECT_THAT(inner.close(), FailsWith(Code::kInvalidState, HasSubstr("thread"))); }).join();
    EXPECT_OK(inner.close());
    EXPECT_EQ(current(), device.native());
  }
  EXPECT_EQ(current(), nullptr);
}

TEST_F(Interop, TwoRuntimesOnOneDriverShareTheirObjects) {
  const Gpu other;
  const auto values = upload<float>({1});
  ASSERT_OK(other.stream.launch(kernel("increment"), cover(1), values, 1.0f));
  EXPECT_THAT(other.read(values), ElementsAre(2));
}

TEST_F(Interop, AGraphKeepsItsCallbackWhileAnotherRuntimesStreamMayRunIt) {
  const Gpu other;
  std::atomic<bool> ran = false;
  ASSERT_OK(stream.begin_capture());
  ASSERT_OK(stream.add_callback([&] { ran = true; }));
  ASSIGN(Graph graph, stream.end_capture());
  ASSERT_OK(other.stream.add_callback([] { std::this_thread::sleep_for(20ms); }));
  ASSERT_OK(other.stream.launch(graph));
  ASSERT_OK(graph.close());
  EXPECT_TRUE(ran);
}

}  // namespace
}  // namespace tiller::test
