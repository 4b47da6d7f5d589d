/* Runs the kernel `answer`, from an embedded module or from the file that is named, and prints what it wrote. */

#include <stdio.h>
#include <tiller/tiller.h>

#ifdef EMBEDDED
#include "answer.h"
#endif

int main(int argc, char** argv) {
  TiRuntime runtime;
  TiDevice device;
  TiModule module = NULL;
  TiLoadedModule loaded;
  TiKernel kernel;
  TiStream stream;
  TiBuffer buffer;
  int32_t answer = 0;

#ifdef EMBEDDED
  ti_module_wrap(answer_data, answer_size, &module);
#endif
  if (argc > 1) ti_module_open(argv[1], &module);
  ti_runtime_create(NULL, &runtime);
  ti_runtime_get_device(runtime, 0, &device);
  ti_device_load(device, module, &loaded);
  ti_loaded_module_get_kernel(loaded, "answer", &kernel);
  ti_stream_create(device, NULL, &stream);
  ti_device_allocate(device, TI_TYPE_I32, 1, TI_MEMORY_DEVICE, &buffer);

  const TiLaunchShape shape = ti_shape_cover(1, 1, 1);
  const TiArgument argument = ti_argument_buffer(buffer);
  ti_kernel_launch(kernel, stream, &shape, &argument, 1);
  ti_stream_download(stream, buffer, TI_TYPE_I32, &answer, 1, TI_FOREVER);

  char message[1024];
  uint64_t size = sizeof message;
  if (ti_get_first_error(&size, message) != TI_ERROR_SUCCESS) {
    puts(message);
    return 1;
  }
  printf("%d\n", (int)answer);
  return 0;
}
