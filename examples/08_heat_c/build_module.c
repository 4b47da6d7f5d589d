/* Runs on the workstation, at build time: compiles heat.cu, adds a graph, and saves the module. It needs no GPU. */
#include <stdio.h>
#include <stdlib.h>
#include <tiller/tiller.h>

#include "plan.h"

static void add_diffusion(TiGraphBuilder builder, const char* from, const char* to) {
  const char* const arguments[] = {from, to, "rate"};
  const TiGraphExtent cover[] = {{.argument = from, .axis = 1}, {.argument = from, .axis = 0}};
  const TiGraphStep step = {.struct_size = sizeof step,
                            .kernel = "diffuse",
                            .arguments = arguments,
                            .cover = cover,
                            .argument_count = 3,
                            .cover_count = 2};
  ti_graph_builder_add_step(builder, &step);
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: %s heat.cu OUT.tim\n", argv[0]);
    return EXIT_FAILURE;
  }

  TiRuntime runtime;
  TiHandlerId handler;
  TiModule compiled;
  ti_runtime_create(NULL, &runtime);
  ti_diagnostic_handler_attach(runtime, ti_diagnostic_print_to_stderr, NULL, NULL, &handler);
  /* With no targets, the module has PTX for the oldest GPU that NVRTC knows, which later ones can load too. */
  const TiCompileOptions options = {.struct_size = sizeof options, .path = argv[1], .no_cache = 1};
  ti_module_compile(runtime, &options, &compiled);

  TiGraphBuilder builder;
  TiModule finished;
  ti_graph_builder_create(compiled, "advance", &builder);
  ti_graph_builder_begin_repeat(builder, kStepsPerLaunch / 2);
  add_diffusion(builder, "plate", "spare");
  add_diffusion(builder, "spare", "plate");
  ti_graph_builder_end_repeat(builder);
  ti_graph_builder_finish(builder, &finished);
  if (ti_get_first_error(NULL, NULL) == TI_ERROR_SUCCESS) ti_module_save(finished, argv[2]);

  ti_module_destroy(finished);
  ti_graph_builder_destroy(builder);
  ti_module_destroy(compiled);
  ti_runtime_destroy(runtime);

  char report[2048];
  uint64_t size = sizeof report;
  if (ti_get_first_error(&size, report) == TI_ERROR_SUCCESS) return EXIT_SUCCESS;
  fprintf(stderr, "%s\n", report);
  return EXIT_FAILURE;
}
