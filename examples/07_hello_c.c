/* The main job from C99: compile a kernel, launch it, check the result against the CPU, and print an error. */
#include <stdio.h>
#include <stdlib.h>
#include <tiller/tiller.h>

enum { kCount = 1000 };

static const char kSource[] =
    "extern \"C\" __global__ void saxpy(float a, const float* x, float* y, int n) {\n"
    "  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  if (i < n) y[i] = a * x[i] + y[i];\n"
    "}\n";

/* Takes ti_get_last_error or ti_get_first_error. A report that does not fit says how much room it needs. */
static void print_error(TiError (*get_error)(uint64_t*, char*), FILE* out) {
  char brief[64];
  char* whole = NULL;
  uint64_t size = sizeof brief;
  if (get_error(&size, brief) == TI_ERROR_INCOMPLETE && (whole = malloc(size)) != NULL) get_error(&size, whole);
  fprintf(out, "%s\n", whole != NULL ? whole : brief);
  free(whole);
}

int main(void) {
  float x[kCount];
  float y[kCount];
  for (int i = 0; i < kCount; ++i) {
    x[i] = (float)i;
    y[i] = 1;
  }

  /* A failed call leaves its output null, which later calls refuse. So one look at the first error checks them all. */
  TiRuntime runtime;
  TiDevice device;
  TiDeviceInfo info = {.struct_size = sizeof info};
  ti_runtime_create(&(TiRuntimeOptions){.struct_size = sizeof(TiRuntimeOptions), .allow_emulator = 1}, &runtime);
  ti_runtime_get_device(runtime, 0, &device);
  if (ti_device_get_info(device, &info) == TI_ERROR_SUCCESS) printf("Using %s\n", info.name);

  const TiCompileOptions options = {
      .struct_size = sizeof options, .source = kSource, .targets = &info.target, .target_count = 1};
  TiModule module;
  TiLoadedModule loaded;
  TiKernel saxpy;
  ti_module_compile(runtime, &options, &module);
  ti_device_load(device, module, &loaded);
  ti_loaded_module_get_kernel(loaded, "saxpy", &saxpy);

  TiStream stream;
  TiBuffer device_x;
  TiBuffer device_y;
  ti_stream_create(device, NULL, &stream);
  ti_stream_upload_new(stream, TI_TYPE_F32, x, kCount, TI_FOREVER, &device_x);
  ti_stream_upload_new(stream, TI_TYPE_F32, y, kCount, TI_FOREVER, &device_y);

  const TiLaunchShape shape = ti_shape_cover(kCount, 1, 1);
  TiArgument arguments[] = {ti_argument_f32(2), ti_argument_buffer(device_x), ti_argument_buffer(device_y),
                            ti_argument_i32(kCount)};
  ti_kernel_launch(saxpy, stream, &shape, arguments, 4);
  ti_stream_download(stream, device_y, TI_TYPE_F32, y, kCount, TI_FOREVER);

  int ok = ti_get_first_error(NULL, NULL) == TI_ERROR_SUCCESS;
  if (ok) {
    int right = 0;
    for (int i = 0; i < kCount; ++i) right += y[i] == 2 * x[i] + 1;
    printf("%d of %d values match the CPU's\n\nPassing a double where the kernel takes a float:\n", right, kCount);
    arguments[0] = ti_argument_f64(2);
    ok = ti_kernel_launch(saxpy, stream, &shape, arguments, 4) == TI_ERROR_INVALID_ARGUMENT && right == kCount;
    print_error(ti_get_last_error, stdout);
  } else {
    print_error(ti_get_first_error, stderr);
  }

  /* In any order, and null handles too. */
  ti_runtime_destroy(runtime);
  ti_device_destroy(device);
  ti_module_destroy(module);
  ti_loaded_module_destroy(loaded);
  ti_kernel_destroy(saxpy);
  ti_stream_destroy(stream);
  ti_buffer_destroy(device_x);
  ti_buffer_destroy(device_y);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
