/* Buffers, views, copies, and sharing memory with other libraries. */
#include <dlpack/dlpack.h>

#include "gpu.h"

static const float kSix[] = {0, 1, 2, 3, 4, 5};

static TiBufferInfo info_of(TiBuffer buffer) {
  TiBufferInfo info = {.struct_size = sizeof info};
  OK(ti_buffer_get_info(buffer, &info));
  return info;
}

static void* address_of(TiBuffer buffer) {
  void* address;
  OK(ti_buffer_get_native(buffer, &address));
  return address;
}

TEST(Buffer, OfEveryKindOfMemoryTakesACopy) {
  const TiBuffer source = upload_floats(kSix, 6);
  for (TiMemory memory = TI_MEMORY_DEVICE; memory <= TI_MEMORY_MANAGED; ++memory) {
    TiBuffer buffer;
    void* host;
    OK(ti_device_allocate(gpu()->device, TI_TYPE_F32, 6, memory, &buffer));
    const TiBufferInfo info = info_of(buffer);
    CHECK(info.type == TI_TYPE_F32 && info.count == 6 && info.size_bytes == 24);
    CHECK(info.memory == memory && info.device_ordinal == 0 && info.writable);
    OK(ti_stream_copy(gpu()->stream, source, buffer));
    CHECK_BUFFER(buffer, 0, 1, 2, 3, 4, 5);
    if (memory == TI_MEMORY_DEVICE) {
      FAILS(ti_buffer_get_host(buffer, &host), INVALID_ARGUMENT, "cannot reach device memory");
    } else {
      OK(ti_buffer_get_host(buffer, &host));
      CHECK(host != NULL && ((float*)host)[5] == 5);
    }
    OK(ti_buffer_destroy(buffer));
  }
  OK(ti_buffer_destroy(source));
}

TEST(Buffer, ThatCannotBeMadeSaysWhy) {
  const TiDevice device = gpu()->device;
  TiBuffer buffer;
  FAILS(ti_device_allocate(device, TI_TYPE_U8, (uint64_t)1 << 45, TI_MEMORY_DEVICE, &buffer), OUT_OF_MEMORY, "32 TiB");
  CHECK_TEXT(ti_last_error_get_domain(), "driver");
  CHECK_EQ(ti_last_error_get_native(), 2);
  FAILS(ti_device_allocate(device, TI_TYPE_F64, UINT64_MAX, TI_MEMORY_DEVICE, &buffer), ARGUMENT_OUT_OF_RANGE, "");
  FAILS(ti_device_allocate(device, TI_TYPE_F32, 1, 4, &buffer), ARGUMENT_OUT_OF_RANGE, "4");
  FAILS(ti_device_allocate(device, 0, 1, TI_MEMORY_DEVICE, &buffer), INVALID_ARGUMENT, "in ti_device_allocate");
  FAILS(ti_device_allocate(device, TI_TYPE(77, 32, 1), 1, TI_MEMORY_DEVICE, &buffer), INVALID_ARGUMENT, "");
  FAILS(ti_stream_allocate(gpu()->stream, TI_TYPE_F64, UINT64_MAX, &buffer), ARGUMENT_OUT_OF_RANGE, "");
}

TEST(Buffer, WithNoElementsWorksEverywhere) {
  const TiBuffer empty = upload_floats(NULL, 0);
  CHECK(empty != TI_NULL_HANDLE && address_of(empty) == NULL);
  CHECK_EQ(whole(empty).extents[0], 0);
  OK(launch_saxpy(gpu()->stream, 1, empty, empty, 0));
  OK(ti_stream_upload(gpu()->stream, TI_TYPE_F32, NULL, 0, empty, TI_FOREVER));
  OK(ti_stream_download(gpu()->stream, empty, TI_TYPE_F32, NULL, 0, TI_FOREVER));
  OK(ti_buffer_destroy(empty));
}

TEST(Buffer, SharesItsMemoryWithThoseMadeFromIt) {
  const TiBuffer buffer = upload_floats(kSix, 6);
  TiBuffer slice;
  TiBuffer read_only;
  TiBuffer bytes;
  FAILS(ti_buffer_slice(buffer, 2, 7, &slice), ARGUMENT_OUT_OF_RANGE, "[2, 7)");
  FAILS(ti_buffer_reinterpret(buffer, TI_TYPE_STRUCT(5), &bytes), INVALID_ARGUMENT, "24 bytes");
  OK(ti_buffer_slice(buffer, 2, 4, &slice));
  OK(ti_buffer_make_read_only(buffer, &read_only));
  OK(ti_buffer_reinterpret(buffer, TI_TYPE_U8, &bytes));
  OK(ti_buffer_destroy(buffer));

  CHECK(info_of(bytes).count == 24 && address_of(bytes) == address_of(read_only) && !info_of(read_only).writable);
  OK(ti_stream_upload(gpu()->stream, TI_TYPE_F32, (const float[]){8, 9}, 2, slice, TI_FOREVER));
  FAILS(ti_stream_upload(gpu()->stream, TI_TYPE_F32, kSix, 6, read_only, TI_FOREVER), INVALID_ARGUMENT, "read-only");
  CHECK_BUFFER(read_only, 0, 1, 8, 9, 4, 5);
  OK(ti_buffer_destroy(slice));
  OK(ti_buffer_destroy(read_only));
  OK(ti_buffer_destroy(bytes));
}

TEST(Buffer, FromThePoolIsFilled) {
  const TiArgument seven = ti_argument_f32(7);
  const TiArgument wrong = ti_argument_f64(7);
  TiBuffer buffer;
  OK(ti_stream_allocate(gpu()->stream, TI_TYPE_F32, 3, &buffer));
  OK(ti_stream_fill(gpu()->stream, buffer, &seven));
  FAILS(ti_stream_fill(gpu()->stream, buffer, &wrong), INVALID_ARGUMENT, "f64");
  FAILS(ti_stream_fill(gpu()->stream, buffer, NULL), ARGUMENT_NULL, "`value` is null");
  CHECK_BUFFER(buffer, 7, 7, 7);
  OK(ti_buffer_destroy(buffer));
}

TEST(Copy, RefusesSidesThatDoNotMatch) {
  const TiStream stream = gpu()->stream;
  const TiBuffer six = upload_floats(kSix, 6);
  const TiBuffer five = upload_floats(kSix, 5);
  TiBuffer made;
  float values[6];
  FAILS(ti_stream_copy(stream, six, five), INVALID_ARGUMENT, "in ti_stream_copy");
  FAILS(ti_stream_copy(stream, six, TI_NULL_HANDLE), ARGUMENT_NULL, "`to` is a null TiBuffer");
  FAILS(ti_stream_copy_view(stream, NULL, NULL), ARGUMENT_NULL, "`from` is null");
  FAILS(ti_stream_download(stream, six, TI_TYPE_I32, values, 6, TI_FOREVER), INVALID_ARGUMENT, "i32");
  FAILS(ti_stream_download(stream, six, TI_TYPE_F32, values, 5, TI_FOREVER), INVALID_ARGUMENT, "5");
  FAILS(ti_stream_download(stream, six, TI_TYPE_F32, NULL, 6, TI_FOREVER), ARGUMENT_NULL, "`values` is null");
  FAILS(ti_stream_upload(stream, TI_TYPE_F32, NULL, 6, six, TI_FOREVER), ARGUMENT_NULL, "`values` is null");
  FAILS(ti_stream_upload_new(stream, TI_TYPE_F32, NULL, 6, TI_FOREVER, &made), ARGUMENT_NULL, "`values` is null");
  OK(ti_buffer_destroy(six));
  OK(ti_buffer_destroy(five));
}

static TiError fill_view(void* view, uint64_t* size, char* text) { return ti_view_format(view, size, text); }

TEST(View, IsSlicedSelectedTransposedAndReshaped) {
  const TiBuffer buffer = upload_floats(kSix, 6);
  TiViewInfo info = {0};
  TiView matrix;
  TiView view;
  void* address;
  OK(ti_buffer_view(buffer, (const int64_t[]){2, -1}, 2, &matrix));
  CHECK(matrix.buffer == buffer && matrix.rank == 2 && matrix.extents[1] == 3 && matrix.strides[0] == 3);

  check_buffer_rule(fill_view, &matrix, TI_ERROR_SUCCESS, "f32[2, 3]");
  OK(ti_view_transpose(&matrix, 0, 1, &view));
  CHECK_VIEW(&view, 0, 3, 1, 4, 2, 5);
  OK(ti_view_slice(&view, 0, 1, 3, -1, &view));
  CHECK_VIEW(&view, 2, 5, 1, 4);
  OK(ti_view_get_info(&view, &info));
  CHECK(info.type == TI_TYPE_F32 && info.count == 4 && !info.contiguous);
  OK(ti_view_select(&view, 1, 1, &view));
  CHECK(view.offset == 5 && view.rank == 1 && view.strides[0] == -1);
  CHECK_VIEW(&view, 5, 4);
  OK(ti_view_get_native(&view, &address));
  CHECK(address == (float*)address_of(buffer) + 5);

  OK(ti_view_reshape(&matrix, (const int64_t[]){3, 2}, 2, &view));
  OK(ti_view_select(&view, 0, 2, &view));
  CHECK_VIEW(&view, 4, 5);
  OK(ti_buffer_destroy(buffer));
}

TEST(View, IsCheckedEachTimeItIsUsed) {
  const TiBuffer buffer = upload_floats(kSix, 6);
  const TiView odd = {buffer, 1, 1, {3}, {2}};
  TiView view = odd;
  TiViewInfo info = {0};
  void* address;
  CHECK_VIEW(&odd, 1, 3, 5);
  view.offset = 2;
  FAILS(ti_view_get_native(&view, &address), ARGUMENT_OUT_OF_RANGE, "reach outside");
  view.rank = TI_MAX_RANK + 1;
  FAILS(ti_view_get_info(&view, &info), ARGUMENT_OUT_OF_RANGE, "rank 9");
  OK(ti_buffer_view(buffer, (const int64_t[]){1, 1, 1, 1, 1, 1, 2, 3}, TI_MAX_RANK, &view));
  CHECK_VIEW(&view, 0, 1, 2, 3, 4, 5);

  FAILS(ti_buffer_view(buffer, (const int64_t[]){4}, 1, &view), INVALID_ARGUMENT, "[4]");
  CHECK(view.buffer == TI_NULL_HANDLE && view.rank == 0);
  FAILS(ti_buffer_view(buffer, NULL, 1, &view), ARGUMENT_NULL, "`extents` is null");
  FAILS(ti_view_slice(&odd, 0, 0, 4, 1, &view), ARGUMENT_OUT_OF_RANGE, "in ti_view_slice");
  FAILS(ti_view_select(&odd, 0, 3, &view), ARGUMENT_OUT_OF_RANGE, "index 3");
  FAILS(ti_view_transpose(&odd, 0, 1, &view), ARGUMENT_OUT_OF_RANGE, "no axis 1");
  FAILS(ti_view_reshape(&odd, (const int64_t[]){3, 1}, 2, &view), INVALID_ARGUMENT, "not contiguous");
  OK(ti_buffer_destroy(buffer));
  FAILS(ti_view_format(NULL, NULL, NULL), ARGUMENT_NULL, "`view` is null");
  FAILS(ti_view_get_info(&odd, &info), INVALID_ARGUMENT, "stale TiBuffer");
}

TEST(View, WithPaddedRowsIsCopiedBothWays) {
  const TiBuffer dense = upload_floats((const float[6]){0}, 6);
  TiView pitched;
  TiView matrix;
  OK(ti_device_allocate_pitched(gpu()->device, TI_TYPE_F32, 2, 3, &pitched));
  CHECK(pitched.extents[0] == 2 && pitched.extents[1] == 3 && pitched.strides[0] > 3);
  OK(ti_stream_upload_view(gpu()->stream, TI_TYPE_F32, kSix, 6, &pitched, TI_FOREVER));
  OK(ti_buffer_view(dense, pitched.extents, 2, &matrix));
  OK(ti_stream_copy_view(gpu()->stream, &pitched, &matrix));
  CHECK_BUFFER(dense, 0, 1, 2, 3, 4, 5);
  OK(ti_buffer_destroy(pitched.buffer));
  OK(ti_buffer_destroy(dense));
  FAILS(ti_device_allocate_pitched(gpu()->device, TI_TYPE_F32, 2, UINT64_MAX, &pitched), ARGUMENT_OUT_OF_RANGE, "");
}

static int released;

static void destroy_owner(void* owner) {
  OK(ti_buffer_destroy(owner));
  ++released;
}

TEST(Interop, AWrappedPointerIsReleasedOnceAndNotAfterAFailure) {
  const TiBuffer owner = upload_floats(kSix, 6);
  const TiDevice device = gpu()->device;
  TiBuffer wrapped;
  FAILS(ti_buffer_wrap(device, TI_TYPE_F32, kSix, 6, destroy_owner, owner, &wrapped), INVALID_INTEROP, "host");
  FAILS(ti_buffer_wrap(device, TI_TYPE_F32, address_of(owner), 6, destroy_owner, owner, NULL), ARGUMENT_NULL, "");
  OK(ti_buffer_wrap(device, TI_TYPE_F32, (float*)address_of(owner) + 4, 2, destroy_owner, owner, &wrapped));
  CHECK_BUFFER(wrapped, 4, 5);
  CHECK_EQ(released, 0);
  OK(ti_buffer_destroy(wrapped));
  CHECK_EQ(released, 1);
}

TEST(Interop, AReadOnlyViewGoesThroughVersionedDlpackAndADeviceCanBeChosen) {
  TiBuffer mapped;
  TiView view = {NULL, 0, 1, {2}, {1}};
  TiView imported;
  TiBufferInfo info = {0};
  struct DLManagedTensorVersioned* versioned;
  DLManagedTensor* tensor;
  OK(ti_device_allocate(gpu()->device, TI_TYPE(TI_TYPE_CODE_FLOAT8_E4M3, 8, 1), 2, TI_MEMORY_MAPPED, &mapped));
  OK(ti_buffer_make_read_only(mapped, &view.buffer));
  OK(ti_view_to_dlpack_versioned(&view, TI_DLPACK_DEVICE_CPU, &versioned));
  OK(ti_view_from_dlpack_versioned(gpu()->device, versioned, &imported));
  OK(ti_buffer_get_info(imported.buffer, &info));
  CHECK(!info.writable && info.type == TI_TYPE(TI_TYPE_CODE_FLOAT8_E4M3, 8, 1));
  FAILS(ti_view_from_dlpack_versioned(gpu()->device, NULL, &(TiView){0}), ARGUMENT_NULL, "`tensor` is null");
  FAILS(ti_view_to_dlpack_versioned(&view, 7, &versioned), ARGUMENT_OUT_OF_RANGE, "7 is not");
  OK(ti_buffer_destroy(imported.buffer));
  OK(ti_buffer_destroy(view.buffer));

  view.buffer = mapped;
  OK(ti_view_to_dlpack_as(&view, TI_DLPACK_DEVICE_CUDA, &tensor));
  OK(ti_buffer_destroy(mapped));
  if (tensor == NULL) return;
  CHECK_EQ(tensor->dl_tensor.device.device_type, kDLCUDA);
  tensor->deleter(tensor);
}

TEST(Interop, AViewGoesThroughDlpackAndBack) {
  const TiBuffer buffer = upload_floats(kSix, 6);
  const TiView backwards = {buffer, 5, 1, {3}, {-2}};
  const TiType type = TI_TYPE_F32;
  DLManagedTensor* tensor = NULL;
  TiView imported;
  OK(ti_view_to_dlpack(&backwards, &tensor));
  OK(ti_buffer_destroy(buffer));
  if (tensor == NULL) return;
  CHECK(tensor->dl_tensor.ndim == 1 && tensor->dl_tensor.strides[0] == -2);
  CHECK(memcmp(&tensor->dl_tensor.dtype, &type, sizeof type) == 0);

  tensor->dl_tensor.device.device_type = kDLCPU;
  FAILS(ti_view_from_dlpack(gpu()->device, tensor, &imported), INVALID_INTEROP, "host memory");
  FAILS(ti_view_from_dlpack(gpu()->device, NULL, &imported), ARGUMENT_NULL, "`tensor` is null");
  tensor->dl_tensor.device.device_type = kDLCUDA;
  OK(ti_view_from_dlpack(gpu()->device, tensor, &imported));
  CHECK_VIEW(&imported, 5, 3, 1);

  TiView read_only = imported;
  OK(ti_buffer_make_read_only(imported.buffer, &read_only.buffer));
  FAILS(ti_view_to_dlpack(&read_only, &tensor), INVALID_INTEROP, "read-only");
  OK(ti_buffer_destroy(read_only.buffer));
  const long before = live_driver_objects();
  OK(ti_buffer_destroy(imported.buffer));
  CHECK_EQ(live_driver_objects(), before - on_emulator());
}

TEST(Buffer, RefusesAStructTooLargeToDescribe) {
  TiBuffer buffer;
  CHECK_EQ(TI_TYPE_SIZE(TI_TYPE_STRUCT(65535)), 65535);
  FAILS(ti_device_allocate(gpu()->device, TI_TYPE_STRUCT(65537), 1, TI_MEMORY_DEVICE, &buffer), INVALID_ARGUMENT,
        "0 lanes");
}
