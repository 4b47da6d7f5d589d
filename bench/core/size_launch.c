/* Opens a module, launches one of its kernels and waits. What a static Tiller adds to such a program is measured. */

#include "tiller/tiller.h"

int main(int argc, char** argv) {
  TiRuntime runtime;
  TiDevice device;
  TiStream stream;
  TiModule module;
  TiLoadedModule loaded;
  TiKernel kernel;
  TiBuffer buffer;
  if (argc != 3) return 2;
  ti_runtime_create(NULL, &runtime);
  ti_runtime_get_device(runtime, 0, &device);
  ti_stream_create(device, NULL, &stream);
  ti_module_open(argv[1], &module);
  ti_device_load(device, module, &loaded);
  ti_loaded_module_get_kernel(loaded, argv[2], &kernel);
  ti_device_allocate(device, TI_TYPE_F32, 1, TI_MEMORY_DEVICE, &buffer);
  const TiLaunchShape shape = ti_shape_cover(1, 1, 1);
  const TiArgument argument = ti_argument_buffer(buffer);
  ti_kernel_launch(kernel, stream, &shape, &argument, 1);
  ti_stream_wait(stream, TI_FOREVER);
  return ti_get_first_error(NULL, NULL) != TI_ERROR_SUCCESS;
}
