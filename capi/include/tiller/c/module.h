/* Part of tiller/tiller.h: modules, which hold compiled kernels with their signatures, globals and graphs.
 *
 * A module is the same whether it came from a compile, the cache, a .tim file or nvcc. It needs no driver, never
 * changes, and may be shared between threads. The pointers in an info live as long as its handle. An index past the
 * count gives ARGUMENT_OUT_OF_RANGE. */
#ifndef TILLER_C_MODULE_H
#define TILLER_C_MODULE_H

#include "tiller/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reads "sm_87", "sm_90a" or "sm_100f". Fails with INVALID_ARGUMENT. */
TI_API TiError ti_target_parse(const char* name, TiTarget* target);

/* "f32", "u8x4" or "struct of 12 bytes". */
TI_API TiError ti_type_format(TiType type, uint64_t* size, char* text);

/* A header that is not on disk. */
typedef struct TiHeader {
  const char* name;
  const char* source;
} TiHeader;

typedef struct TiCompileOptions {
  uint32_t struct_size;
  int32_t cpp_standard; /* By default 17. */
  const char* source;   /* The text. If there is none, it is read from `path`. */
  uint64_t source_size; /* By default `source` ends at its NUL. */
  const char* path;     /* With `source` it only names the text, and says where quoted includes start. */

  const char* const* kernels; /* Such as "scale<float>". By default, all that are neither templates nor overloaded. */
  const TiTarget* targets;    /* A cubin for each, and PTX for the lowest. By default, the oldest that NVRTC has. */
  const TiHeader* headers;
  const char* const* include_dirs;
  const char* const* defines; /* "NAME" or "NAME=VALUE". */
  const char* const* options; /* Passed to NVRTC as they are. */
  uint32_t kernel_count;
  uint32_t target_count;
  uint32_t header_count;
  uint32_t include_dir_count;
  uint32_t define_count;
  uint32_t option_count;

  TiBool no_line_info; /* Line info lets faults and profilers name source lines. It does not change the code. */
  TiBool no_cache;
  const char* cache_dir; /* By default $TILLER_CACHE_DIR, and then "tiller" in the user's cache folder. */
  uint64_t cache_limit;  /* The most bytes that the cache keeps. By default $TILLER_CACHE_LIMIT, and then 1 GiB. */

  /* For tools. Each may be null. */
  TiBool* cached;                                             /* Set to whether the module came from the cache. */
  void (*on_dependency)(const char* path, void* user_data);   /* Told each file that the source is made from. */
  void (*on_target)(const TiTarget* target, void* user_data); /* Called before each target is compiled. */
  void* user_data;
} TiCompileOptions;

/* Compiles CUDA C++ with NVRTC, which needs no GPU. Errors and warnings go to the runtime's handlers. Fails with:
 *   COMPILATION_FAILED      leading with the first error; the error object's log has the rest
 *   UNAVAILABLE             no NVRTC
 *   NOT_SUPPORTED           this NVRTC has nothing for a target
 *   IO                      the source or a header cannot be read
 *   INVALID_ARGUMENT        a wrong option
 *   ARGUMENT_OUT_OF_RANGE   a source past a stated limit */
TI_API TiError ti_module_compile(TiRuntime runtime, const TiCompileOptions* options, TiModule* module);

/* These three read the .tim format. They fail with CORRUPTED_DATA if the file is missing, cut or altered, and with
 * INCOMPATIBLE_MODULE if its format is newer than this release. ti_module_wrap copies nothing: its bytes must be
 * aligned to 8, and stay unchanged until all that was made from the module is gone. */
TI_API TiError ti_module_open(const char* path, TiModule* module);
TI_API TiError ti_module_from_bytes(const void* bytes, uint64_t size, TiModule* module);
TI_API TiError ti_module_wrap(const void* bytes, uint64_t size, TiModule* module);

/* Copies a cubin, a fatbin or PTX from nvcc. Such an image gives only the number and sizes of a kernel's parameters, so
 * launches are checked only that far. Fails with CORRUPTED_DATA. */
TI_API TiError ti_module_from_image(const void* bytes, uint64_t size, TiModule* module);

/* Afterwards `path` holds either the whole module or what it held before. Fails with IO. */
TI_API TiError ti_module_save(TiModule module, const char* path);

TI_API TiError ti_module_destroy(TiModule module);

typedef struct TiModuleInfo {
  uint32_t struct_size;
  uint32_t image_count;
  uint32_t kernel_count;
  uint32_t global_count;
  uint32_t graph_count;
  uint32_t reserved;
  const void* bytes; /* The .tim file's contents. */
  uint64_t size;
} TiModuleInfo;

TI_API TiError ti_module_get_info(TiModule module, TiModuleInfo* info);

/* What the compiler said, whole. */
TI_API TiError ti_module_get_log(TiModule module, uint64_t* size, char* text);

/* Each gives the index of a name. Fails with NAME_NOT_FOUND, which suggests the nearest. */
TI_API TiError ti_module_find_kernel(TiModule module, const char* name, uint32_t* index);
TI_API TiError ti_module_find_global(TiModule module, const char* name, uint32_t* index);
TI_API TiError ti_module_find_graph(TiModule module, const char* name, uint32_t* index);

typedef int32_t TiImageKind;
enum { TI_IMAGE_KIND_CUBIN = 0, TI_IMAGE_KIND_PTX = 1, TI_IMAGE_KIND_FATBIN = 2 };

typedef struct TiImageInfo {
  uint32_t struct_size;
  TiImageKind kind;
  TiTarget target; /* `driver_version` is the oldest driver that can load the image, or 0 if that is not known. */
  uint32_t reserved;
  const void* bytes;
  uint64_t size;
} TiImageInfo;

TI_API TiError ti_module_get_image(TiModule module, uint32_t index, TiImageInfo* info);

typedef struct TiSignatureInfo {
  uint32_t struct_size;
  uint32_t parameter_count;
  const char* name;   /* As written: "scale<float>". */
  const char* symbol; /* As the driver knows it. */
} TiSignatureInfo;

typedef int32_t TiParameterKind;
enum {
  TI_PARAMETER_KIND_UNKNOWN = 0, /* From an image that nvcc built, which gives only the size. */
  TI_PARAMETER_KIND_SCALAR = 1,  /* A number, an enum, a half or a vector such as float3. */
  TI_PARAMETER_KIND_STRUCT = 2,  /* Any other value. Only its size and alignment are known. */
  TI_PARAMETER_KIND_POINTER = 3,
  TI_PARAMETER_KIND_ARRAY = 4, /* tiller::Array<T, Rank>. */
  TI_PARAMETER_KIND_CHECKS = 5 /* tiller::Checks, which Tiller supplies: a launch neither passes nor counts it. */
};

/* A kernel's parameter, or a graph's argument. */
typedef struct TiParameterInfo {
  uint32_t struct_size;
  TiParameterKind kind;
  TiType type;        /* A scalar's, or that of a pointer's or an array's elements. */
  uint32_t rank;      /* Of an array. */
  TiBool writable;    /* Of a pointer or an array: its elements are not const. */
  uint32_t size;      /* Of the parameter itself, in bytes. */
  uint32_t alignment; /* Likewise; 0 where it is not known. */
  uint32_t reserved;
  const char* name; /* Of a graph's argument. Empty for a kernel's parameter. */
} TiParameterInfo;

TI_API TiError ti_module_get_signature(TiModule module, uint32_t kernel, TiSignatureInfo* info);
TI_API TiError ti_module_get_parameter(TiModule module, uint32_t kernel, uint32_t index, TiParameterInfo* info);

/* "scale<float>(f32, f32*, u64)". */
TI_API TiError ti_module_format_signature(TiModule module, uint32_t kernel, uint64_t* size, char* text);

/* A __device__ or __constant__ variable. */
typedef struct TiGlobalInfo {
  uint32_t struct_size;
  uint32_t reserved;
  const char* name;
  const char* symbol;
  uint64_t size;
} TiGlobalInfo;

TI_API TiError ti_module_get_global(TiModule module, uint32_t index, TiGlobalInfo* info);

typedef struct TiGraphInfo {
  uint32_t struct_size;
  uint32_t argument_count;
  uint32_t step_count;
  uint32_t repeat_count;
  const char* name;
} TiGraphInfo;

/* As an axis: all of an argument's elements, or the value of an integer. */
#define TI_ALL_AXES (-1)

typedef struct TiGraphStepInfo {
  uint32_t struct_size;
  uint32_t kernel; /* An index into the module's kernels. */
  uint32_t argument_count;
  uint32_t cover_count;        /* If not 0, the grid is replaced by as many extents, in threads. */
  const uint32_t* arguments;   /* An index into the graph's arguments for each that the kernel takes. */
  uint32_t cover_arguments[3]; /* For x, y and z: whose extent, */
  int32_t cover_axes[3];       /* and along which axis. */
} TiGraphStepInfo;

/* Steps [first, first + count) run `times` times over. */
typedef struct TiGraphRepeatInfo {
  uint32_t struct_size;
  uint32_t first;
  uint32_t count;
  uint32_t times;
} TiGraphRepeatInfo;

TI_API TiError ti_module_get_graph(TiModule module, uint32_t index, TiGraphInfo* info);
TI_API TiError ti_module_get_graph_argument(TiModule module, uint32_t graph, uint32_t index, TiParameterInfo* info);
TI_API TiError ti_module_get_graph_step(TiModule module, uint32_t graph, uint32_t index, TiGraphStepInfo* info);
TI_API TiError ti_module_get_graph_shape(TiModule module, uint32_t graph, uint32_t step, TiLaunchShape* shape);
TI_API TiError ti_module_get_graph_repeat(TiModule module, uint32_t graph, uint32_t index, TiGraphRepeatInfo* info);

/* Starts a graph, a named sequence of launches over named arguments, to add to a module. A builder is used by one
 * thread at a time, and a failed call leaves it as it was. Fails with INVALID_ARGUMENT if the name is empty, or is
 * that of one of the module's graphs. */
TI_API TiError ti_graph_builder_create(TiModule module, const char* name, TiGraphBuilder* builder);

/* A number of threads that is known only when the graph is launched. */
typedef struct TiGraphExtent {
  const char* argument;
  int32_t axis;      /* Of an Array; or TI_ALL_AXES. */
  uint32_t reserved; /* Zero. */
} TiGraphExtent;

/* One launch. An argument takes its type from the first parameter that it is passed to. */
typedef struct TiGraphStep {
  uint32_t struct_size;
  uint32_t reserved;
  const char* kernel;
  const char* const* arguments; /* A name for each of the kernel's parameters, but for tiller::Checks. */
  const TiGraphExtent* cover;   /* The threads to run along x, y and z, in place of the shape's grid. */
  uint32_t argument_count;
  uint32_t cover_count;
  const TiLaunchShape* shape; /* With `cover`, it may be null. */
} TiGraphStep;

/* Fails, naming the step, with:
 *   NAME_NOT_FOUND          no such kernel, or `cover` names no argument
 *   ARGUMENT_NOT_FOUND      too few arguments
 *   INVALID_ARGUMENT        too many; an argument that has another type already; an extent that it does not have
 *   ARGUMENT_OUT_OF_RANGE   a shape that no device can run; too many launches */
TI_API TiError ti_graph_builder_add_step(TiGraphBuilder builder, const TiGraphStep* step);

/* The steps added between these two run `times` times over. Repeats do not nest, and are not empty: both mistakes give
 * INVALID_STATE. */
TI_API TiError ti_graph_builder_begin_repeat(TiGraphBuilder builder, uint32_t times);
TI_API TiError ti_graph_builder_end_repeat(TiGraphBuilder builder);

/* A new module with all that the first has, and this graph. Fails with INVALID_STATE if there is no step, or a repeat
 * is still open. */
TI_API TiError ti_graph_builder_finish(TiGraphBuilder builder, TiModule* module);

TI_API TiError ti_graph_builder_destroy(TiGraphBuilder builder);

#ifdef __cplusplus
}
#endif

#endif
