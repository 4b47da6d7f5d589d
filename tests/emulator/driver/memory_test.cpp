// Allocation, copies and fills, on either driver.
#include <array>

#include "emulator/driver/fixtures.hpp"

namespace tiller::test {
namespace {

using Memory = OnDevice;
using Copies = OnDevice;

template <class T>
T pointer_attribute(CUpointer_attribute which, CUdeviceptr address) {
  T value{};
  must(CU(cuPointerGetAttribute)(&value, which, address));
  return value;
}

TEST_F(Memory, OnlyPlainAndManagedAllocationsRefuseZeroBytes) {
  CUdeviceptr device = 1;
  void* host = &device;
  EXPECT_EQ(CU(cuMemAlloc)(&device, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(CU(cuMemAllocManaged)(&device, 0, CU_MEM_ATTACH_GLOBAL), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(CU(cuMemAllocAsync)(&device, 0, nullptr));
  EXPECT_EQ(device, 0);
  EXPECT_OK(CU(cuMemHostAlloc)(&host, 0, 0));
  EXPECT_EQ(host, nullptr);
}

TEST_F(Memory, FreeingNullAndCopyingNothingSucceed) {
  EXPECT_OK(CU(cuMemFree)(0));
  EXPECT_OK(CU(cuMemFreeHost)(nullptr));
  EXPECT_OK(CU(cuMemFreeAsync)(0, nullptr));
  EXPECT_OK(CU(cuMemcpyHtoD)(0, nullptr, 0));
  EXPECT_OK(CU(cuMemcpyAsync)(0, 0, 0, nullptr));
  EXPECT_OK(CU(cuMemsetD8)(0, 0, 0));
}

TEST_F(Memory, ASecondFreeOrOneOfAnInteriorPointerIsRefused) {
  CUdeviceptr memory = 0;
  must(CU(cuMemAlloc)(&memory, 64));
  EXPECT_EQ(CU(cuMemFree)(memory + 4), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(CU(cuMemFree)(memory));
  EXPECT_EQ(CU(cuMemFree)(memory), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Memory, RunningOutIsNotSticky) {
  CUdeviceptr memory = 0;
  EXPECT_EQ(CU(cuMemAlloc)(&memory, size_t{1} << 50), CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_OK(CU(cuMemAlloc)(&memory, 16));
  EXPECT_OK(CU(cuMemFree)(memory));
}

TEST_F(Memory, FreeingWaitsForKernelsOnOtherStreams) {
  const Stream stream;
  CUdeviceptr device = 0;
  void* host = nullptr;
  must(CU(cuMemAlloc)(&device, 8 << 20));
  must(CU(cuMemAllocHost)(&host, 8 << 20));
  EXPECT_TRUE(Gate(stream).holds_up([&] { return CU(cuMemFree)(device); }));
  EXPECT_TRUE(Gate(stream).holds_up([&] { return CU(cuMemFreeHost)(host); }));
}

TEST_F(Memory, StreamOrderedMemoryLastsUntilItsFreeIsReached) {
  const Stream stream;
  const DeviceArray<int> result(1);
  CUdeviceptr memory = 0;
  Gate gate(stream);
  must(CU(cuMemAllocAsync)(&memory, sizeof(int), stream));
  must(launch(kernel("store"), {.stream = stream}, memory, 6));
  must(CU(cuMemcpyAsync)(result.address(), memory, sizeof(int), stream));
  EXPECT_OK(CU(cuMemFreeAsync)(memory, stream));
  EXPECT_EQ(CU(cuStreamQuery)(stream), CUDA_ERROR_NOT_READY);
  gate.open();
  EXPECT_OK(CU(cuStreamSynchronize)(stream));
  EXPECT_THAT(result.read(), ElementsAre(6));
}

TEST_F(Memory, APoolCountsWhatIsInUse) {
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUmemoryPool pool = nullptr;
  CUdeviceptr memory = 0;
  cuuint64_t used = 0;
  must(CU(cuMemPoolCreate)(&pool, &properties));
  must(CU(cuMemAllocFromPoolAsync)(&memory, 4096, pool, nullptr));
  EXPECT_OK(CU(cuMemPoolGetAttribute)(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
  EXPECT_EQ(used, 4096);
  EXPECT_EQ(pointer_attribute<CUmemoryPool>(CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, memory), pool);
  EXPECT_OK(CU(cuMemFreeAsync)(memory, nullptr));
  EXPECT_OK(CU(cuMemPoolDestroy)(pool));
}

TEST_F(Memory, KernelsReachManagedAndRegisteredMemory) {
  CUdeviceptr managed = 0;
  must(CU(cuMemAllocManaged)(&managed, sizeof(int), CU_MEM_ATTACH_GLOBAL));
  EXPECT_OK(run(kernel("store"), {}, managed, 3));
  EXPECT_EQ(*reinterpret_cast<int*>(managed), 3);
  EXPECT_TRUE(pointer_attribute<unsigned>(CU_POINTER_ATTRIBUTE_IS_MANAGED, managed));
  EXPECT_OK(CU(cuMemFree)(managed));

  alignas(4096) static std::array<int, 1024> own;
  CUdeviceptr mapped = 0;
  must(CU(cuMemHostRegister)(own.data(), sizeof own, CU_MEMHOSTREGISTER_DEVICEMAP));
  EXPECT_EQ(CU(cuMemHostRegister)(own.data(), sizeof own, 0), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  must(CU(cuMemHostGetDevicePointer)(&mapped, &own[1], 0));
  EXPECT_OK(run(kernel("store"), {}, mapped, 4));
  EXPECT_EQ(own[1], 4);
  EXPECT_OK(CU(cuMemHostUnregister)(own.data()));
  EXPECT_EQ(CU(cuMemHostUnregister)(own.data()), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
}

TEST_F(Memory, AnAddressTellsItsKindItsOwnerAndItsRange) {
  const DeviceArray<int> array(100);
  const CUdeviceptr inside = array.address() + 40;
  EXPECT_EQ(pointer_attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, inside), CU_MEMORYTYPE_DEVICE);
  EXPECT_EQ(pointer_attribute<CUcontext>(CU_POINTER_ATTRIBUTE_CONTEXT, inside), current_context());
  EXPECT_EQ(pointer_attribute<int>(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, inside), 0);
  EXPECT_EQ(pointer_attribute<unsigned>(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address_of(mapped_int())),
            CU_MEMORYTYPE_HOST);

  CUdeviceptr base = 0;
  size_t size = 0;
  EXPECT_OK(CU(cuMemGetAddressRange)(&base, &size, inside));
  EXPECT_EQ(base, array.address());
  EXPECT_EQ(size, array.bytes());
}

TEST_F(Memory, OnlyThePluralQueryAcceptsOrdinaryHostMemory) {
  unsigned type = 99;
  void* output = &type;
  CUpointer_attribute which = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  EXPECT_EQ(CU(cuPointerGetAttribute)(output, which, address_of(&type)), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(CU(cuPointerGetAttributes)(1, &which, &output, address_of(&type)));
  EXPECT_EQ(type, 0);
}

TEST_F(Memory, AnIpcHandleIsNeitherForItsOwnProcessNorForPoolMemory) {
  SKIP_ON_EMULATOR("the emulator has no IPC");
  const DeviceArray<int> array(1);
  CUipcMemHandle handle{};
  CUdeviceptr memory = 0;
  must(CU(cuIpcGetMemHandle)(&handle, array.address()));
  EXPECT_EQ(CU(cuIpcOpenMemHandle)(&memory, handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS), CUDA_ERROR_INVALID_CONTEXT);
  must(CU(cuMemAllocAsync)(&memory, 64, nullptr));
  EXPECT_EQ(CU(cuIpcGetMemHandle)(&handle, memory), CUDA_ERROR_INVALID_VALUE);
  must(CU(cuMemFreeAsync)(memory, nullptr));
}

TEST_F(Copies, OneThatOverrunsAnAllocationIsRefused) {
  const DeviceArray<char> array(400);
  std::array<char, 512> host{};
  EXPECT_EQ(CU(cuMemcpyHtoD)(array.address(), host.data(), 401), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(CU(cuMemcpyDtoH)(host.data(), array.address() + 4, 400), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(CU(cuMemcpy)(array.address(), address_of(host.data()), 401), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(CU(cuMemsetD8)(array.address(), 0, 401), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Copies, FillsRepeatTheirElementAndNeedItsAlignment) {
  const DeviceArray<uint32_t> array(5);
  EXPECT_OK(CU(cuMemsetD32)(array.address(), 0x01020304, 3));
  EXPECT_OK(CU(cuMemsetD16)(array.address() + 12, 0xABCD, 3));
  EXPECT_OK(CU(cuMemsetD8)(array.address() + 1, 0xFF, 2));
  EXPECT_THAT(array.read(), ElementsAre(0x01FFFF04, 0x01020304, 0x01020304, 0xABCDABCD, 0x0000ABCD));
  EXPECT_EQ(CU(cuMemsetD32)(array.address() + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Copies, PitchedFormsTouchOnlyTheirRectangle) {
  const DeviceArray<uint8_t> array(12);
  const std::array<uint8_t, 6> source = {1, 2, 3, 4, 5, 6};
  EXPECT_OK(CU(cuMemsetD2D8)(array.address(), 4, 9, 1, 3));
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = CU_MEMORYTYPE_HOST;
  copy.srcHost = source.data();
  copy.srcPitch = 3;
  copy.srcXInBytes = 1;
  copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.dstDevice = array.address();
  copy.dstPitch = 4;
  copy.dstXInBytes = 2;
  copy.dstY = 1;
  copy.WidthInBytes = copy.Height = 2;
  EXPECT_OK(CU(cuMemcpy2DAsync)(&copy, nullptr));
  EXPECT_THAT(array.read(), ElementsAre(9, 0, 0, 0, 9, 0, 2, 3, 9, 0, 5, 6));
  copy.dstPitch = 1;
  EXPECT_EQ(CU(cuMemcpy2D)(&copy), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Copies, APitchedAllocationPadsItsRows) {
  CUdeviceptr memory = 0;
  size_t pitch = 0;
  must(CU(cuMemAllocPitch)(&memory, &pitch, 100, 3, 4));
  EXPECT_EQ(pitch, 512);
  EXPECT_OK(CU(cuMemsetD2D32)(memory, pitch, 1, 25, 3));
  EXPECT_OK(CU(cuMemFree)(memory));
}

TEST_F(Copies, ASmallAsyncUploadReadsPageableMemoryAtOnce) {
  const Stream stream;
  const DeviceArray<int> array(1);
  int value = 1;
  Gate gate(stream);
  must(CU(cuMemcpyAsync)(array.address(), address_of(&value), sizeof value, stream));
  value = 2;
  EXPECT_EQ(CU(cuStreamQuery)(stream), CUDA_ERROR_NOT_READY);
  gate.open();
  must(CU(cuStreamSynchronize)(stream));
  EXPECT_THAT(array.read(), ElementsAre(1));
}

TEST_F(Copies, AnAsyncDownloadWaitsOnlyIfItsDestinationIsPageable) {
  const Stream stream;
  const DeviceArray<int> array{8};
  std::atomic<int>* pinned = mapped_int();
  int pageable = 0;
  Gate gate(stream);
  must(CU(cuMemcpyAsync)(address_of(pinned), array.address(), sizeof(int), stream));
  EXPECT_EQ(*pinned, 0);
  EXPECT_TRUE(gate.holds_up([&] { return CU(cuMemcpyAsync)(address_of(&pageable), array.address(), 4, stream); }));
  EXPECT_EQ(pageable, 8);
  EXPECT_EQ(*pinned, 8);
}

TEST_F(Memory, APoolKeepsWhatIsFreedOnlyUpToItsThresholdAndUntilItIsTrimmed) {
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUmemoryPool pool = nullptr;
  must(CU(cuMemPoolCreate)(&pool, &properties));
  const Stream stream;
  const auto reserved = [&] {
    uint64_t bytes = 0;
    must(CU(cuMemPoolGetAttribute)(pool, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &bytes));
    return bytes;
  };
  const auto use_and_wait = [&] {
    CUdeviceptr memory = 0;
    must(CU(cuMemAllocFromPoolAsync)(&memory, 1 << 20, pool, stream));
    must(CU(cuMemFreeAsync)(memory, stream));
    must(CU(cuStreamSynchronize)(stream));
  };
  use_and_wait();
  EXPECT_EQ(reserved(), 0);
  uint64_t everything = UINT64_MAX;
  must(CU(cuMemPoolSetAttribute)(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &everything));
  use_and_wait();
  EXPECT_GE(reserved(), 1 << 20);
  must(CU(cuMemPoolTrimTo)(pool, 0));
  EXPECT_EQ(reserved(), 0);
  must(CU(cuMemPoolDestroy)(pool));
}

TEST_F(Memory, AVirtualAddressHasTheRangeThatWasReservedAndTheMappingThatWasMade) {
  constexpr size_t kPage = 2 << 20;
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  CUdeviceptr base = 0;
  CUmemGenericAllocationHandle page = 0;
  must(CU(cuMemAddressReserve)(&base, 4 * kPage, 0, 0, 0));
  must(CU(cuMemCreate)(&page, kPage, &properties, 0));
  must(CU(cuMemMap)(base + kPage, kPage, 0, page, 0));
  must(CU(cuMemRelease)(page));
  const CUdeviceptr inside = base + kPage + 100;
  EXPECT_EQ(pointer_attribute<CUdeviceptr>(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, inside), base);
  EXPECT_EQ(pointer_attribute<size_t>(CU_POINTER_ATTRIBUTE_RANGE_SIZE, inside), 4 * kPage);
  EXPECT_EQ(pointer_attribute<CUdeviceptr>(CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, inside), base + kPage);
  EXPECT_EQ(pointer_attribute<size_t>(CU_POINTER_ATTRIBUTE_MAPPING_SIZE, inside), kPage);
  EXPECT_EQ(CU(cuMemMap)(base + 4 * kPage, kPage, 0, page, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(CU(cuMemUnmap)(base + kPage, kPage));
  EXPECT_OK(CU(cuMemAddressFree)(base, 4 * kPage));
}

}  // namespace
}  // namespace tiller::test
