/* Runs on the device, with no compiler and no file to read: opens an embedded module in place, steps its graph, checks
 * the result against the CPU, and writes a picture. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tiller/tiller.h>

#include "heat_module.h"
#include "plan.h"

enum { kWidth = 128, kHeight = 96, kLaunches = 5, kSteps = kLaunches * kStepsPerLaunch };
static const float kRate = 0.2F;

typedef struct Plate {
  float cells[kHeight][kWidth];
} Plate;

/* A hot ring, and a hot lower edge. */
static void heat_up(Plate* plate) {
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const float radius = hypotf(x - kWidth * 0.5F, y - kHeight * 0.45F);
      plate->cells[y][x] = (radius > 17 && radius < 31) || y == kHeight - 1 ? 1 : 0;
    }
  }
}

static void simulate_on_cpu(Plate* plate) {
  static Plate before;
  float(*from)[kWidth] = before.cells;
  for (int step = 0; step < kSteps; ++step) {
    before = *plate;
    for (int y = 1; y < kHeight - 1; ++y) {
      for (int x = 1; x < kWidth - 1; ++x) {
        const float around = from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1];
        plate->cells[y][x] = from[y][x] + kRate * (around - 4 * from[y][x]);
      }
    }
  }
}

/* Gives a view whose buffer is the caller's to destroy. */
static TiView upload(TiStream stream, const Plate* plate) {
  TiView view = {.rank = 2, .extents = {kHeight, kWidth}, .strides = {kWidth, 1}};
  ti_stream_upload_new(stream, TI_TYPE_F32, plate->cells, kHeight * kWidth, TI_FOREVER, &view.buffer);
  return view;
}

/* A failed call leaves its output null, which later calls refuse, so the caller need only look at the first error. */
static void simulate_on_gpu(Plate* plate) {
  TiRuntime runtime;
  TiDevice device;
  TiDeviceInfo info = {.struct_size = sizeof info};
  ti_runtime_create(&(TiRuntimeOptions){.struct_size = sizeof(TiRuntimeOptions), .allow_emulator = 1}, &runtime);
  ti_runtime_get_device(runtime, 0, &device);
  if (ti_device_get_info(device, &info) == TI_ERROR_SUCCESS) printf("Using %s\n", info.name);

  TiModule module;
  TiLoadedModule loaded;
  TiGraph advance;
  TiStream stream;
  ti_module_wrap(heat_module_data, heat_module_size, &module);
  ti_device_load(device, module, &loaded);
  ti_loaded_module_get_graph(loaded, "advance", &advance);
  ti_stream_create(device, NULL, &stream);

  const TiView current = upload(stream, plate);
  const TiView spare = upload(stream, plate);
  const TiNamedArgument arguments[] = {
      {"plate", ti_argument_view(&current)}, {"spare", ti_argument_view(&spare)}, {"rate", ti_argument_f32(kRate)}};
  for (int i = 0; i < kLaunches; ++i) ti_graph_launch(advance, stream, arguments, 3);
  ti_stream_download_view(stream, &current, TI_TYPE_F32, plate->cells, kHeight * kWidth, TI_FOREVER);

  ti_buffer_destroy(spare.buffer);
  ti_buffer_destroy(current.buffer);
  ti_stream_destroy(stream);
  ti_graph_destroy(advance);
  ti_loaded_module_destroy(loaded);
  ti_module_destroy(module);
  ti_device_destroy(device);
  ti_runtime_destroy(runtime);
}

static int count_matches(const Plate* a, const Plate* b) {
  int matches = 0;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) matches += fabsf(a->cells[y][x] - b->cells[y][x]) < 1e-5F;
  }
  return matches;
}

/* From black through red and yellow to white. */
static int write_picture(const Plate* plate, const char* path) {
  FILE* file = fopen(path, "wb");
  if (file == NULL) return 0;
  fprintf(file, "P6\n%d %d\n255\n", kWidth, kHeight);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      for (int colour = 0; colour < 3; ++colour) {
        fputc((int)(255 * fminf(fmaxf(3 * plate->cells[y][x] - colour, 0), 1)), file);
      }
    }
  }
  const int written = !ferror(file);
  return fclose(file) == 0 && written;
}

int main(int argc, char** argv) {
  static Plate on_gpu;
  static Plate on_cpu;
  heat_up(&on_gpu);
  heat_up(&on_cpu);
  simulate_on_gpu(&on_gpu);
  simulate_on_cpu(&on_cpu);

  char report[2048];
  uint64_t size = sizeof report;
  if (ti_get_first_error(&size, report) != TI_ERROR_SUCCESS) {
    fprintf(stderr, "%s\n", report);
    return EXIT_FAILURE;
  }

  const int matches = count_matches(&on_gpu, &on_cpu);
  printf("After %d steps, %d of %d cells match the CPU's\n", kSteps, matches, kHeight * kWidth);
  const char* path = argc > 1 ? argv[1] : "heat.ppm";
  if (!write_picture(&on_gpu, path)) {
    perror(path);
    return EXIT_FAILURE;
  }
  printf("Wrote %s\n", path);
  return matches == kHeight * kWidth ? EXIT_SUCCESS : EXIT_FAILURE;
}
