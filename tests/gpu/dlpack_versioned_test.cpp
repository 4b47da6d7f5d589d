// DLPack 1, through DLPack's own header. The library declares the layout for itself.

#include <dlpack/dlpack.h>

#include "gpu/fixture.hpp"

namespace tiller::test {
namespace {

#if DLPACK_MAJOR_VERSION == 1 && DLPACK_MINOR_VERSION >= 1

using VersionedDlpack = GpuTest;

DLManagedTensorVersioned tensor_of(const AnyBuffer& buffer, int64_t* extent, int* deletions) {
  DLManagedTensorVersioned tensor{};
  tensor.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  tensor.manager_ctx = deletions;
  tensor.deleter = [](DLManagedTensorVersioned* self) { ++*static_cast<int*>(self->manager_ctx); };
  tensor.dl_tensor = {buffer.native(), {kDLCUDA, 0}, 1, {kDLFloat, 32, 1}, extent, nullptr, 0};
  return tensor;
}

TEST_F(VersionedDlpack, ComesInWithItsReadOnlyFlag) {
  const auto owner = iota(3);
  int64_t extent = 3;
  int deletions = 0;
  DLManagedTensorVersioned tensor = tensor_of(owner, &extent, &deletions);
  EXPECT_TRUE(must(from_dlpack_versioned(device, &tensor)).buffer().writable());
  EXPECT_EQ(deletions, 1);
  tensor.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  ASSIGN(const View view, from_dlpack_versioned(device, &tensor));
  EXPECT_THAT(read(view), ElementsAre(0, 1, 2));
  EXPECT_THAT(stream.fill(view.buffer(), 0.0f), FailsWith(Code::kInvalidArgument, HasSubstr("read-only")));
}

TEST_F(VersionedDlpack, OfAnotherMajorVersionStaysTheCallers) {
  int64_t extent = 1;
  int deletions = 0;
  DLManagedTensorVersioned tensor = tensor_of(iota(1), &extent, &deletions);
  tensor.version = {2, 0};
  EXPECT_THAT(from_dlpack_versioned(device, &tensor), FailsWith(Code::kInvalidInterop, HasSubstr("DLPack 2.0")));
  EXPECT_THAT(from_dlpack_versioned(device, nullptr), FailsWith(Code::kArgumentNull));
  EXPECT_EQ(deletions, 0);
}

TEST_F(VersionedDlpack, GoesOutWithItsFlagAndKeepsItsMemory) {
  const long before = live("memory");
  for (const bool writable : {true, false}) {
    const View view = must(View(iota(4)).slice(0, 0, 4, -2));
    ASSIGN(DLManagedTensorVersioned* const tensor, to_dlpack_versioned(writable ? view : view.read_only()));
    EXPECT_EQ(tensor->version.major, 1);
    EXPECT_EQ(tensor->flags, writable ? 0 : DLPACK_FLAG_BITMASK_READ_ONLY);
    EXPECT_EQ(tensor->dl_tensor.data, view.native());
    EXPECT_EQ(tensor->dl_tensor.strides[0], -2);
    EXPECT_THAT(read(must(from_dlpack_versioned(device, tensor))), ElementsAre(3, 1));
  }
  EXPECT_EQ(live("memory"), before);
}

TEST_F(VersionedDlpack, NumbersEightBitFloatsAsTillerDoes) {
  const std::tuple<TypeCode, DLDataTypeCode, const char*> kinds[] = {
      {TypeCode::kFloat8E4M3, kDLFloat8_e4m3fn, "f8e4m3"},
      {TypeCode::kFloat8E5M2, kDLFloat8_e5m2, "f8e5m2"},
      {TypeCode::kFloat8E8M0, kDLFloat8_e8m0fnu, "f8e8m0"}};
  for (const auto& [ours, theirs, name] : kinds) {
    ASSIGN(DLManagedTensorVersioned* const tensor, to_dlpack_versioned(must(device.allocate({ours, 8, 1}, 2))));
    EXPECT_EQ(tensor->dl_tensor.dtype.code, theirs);
    EXPECT_EQ(text_of(must(from_dlpack_versioned(device, tensor)).element_type()), name);
  }
}

#else

TEST(VersionedDlpack, IsHeldAgainstItsOwnHeader) {
  GTEST_SKIP() << "needs dlpack.h 1.1 or later: set TILLER_TEST_DLPACK_INCLUDE_DIR";
}

#endif

}  // namespace
}  // namespace tiller::test
