/* A driver on which a launch does nothing, so that only its caller is measured. It has just the functions that a launch
 * calls. dlsym finds the others in the emulator, which it links. */

#define _GNU_SOURCE
#include <cuda.h>
#include <dlfcn.h>
#include <stddef.h>

#define PER_THREAD static __thread __attribute__((tls_model("initial-exec")))
PER_THREAD CUcontext current;
PER_THREAD long calls;

long null_driver_calls(void) { return calls; }

/* The emulator has one context, which stays current there from a thread's first push on. */
static __attribute__((noinline)) CUresult push_in_emulator(CUcontext context) {
  current = context;
  return (__extension__(CUresult(*)(CUcontext)) dlsym(RTLD_NEXT, "cuCtxSetCurrent"))(context);
}

CUresult cuCtxPushCurrent(CUcontext context) {
  ++calls;
  return current == context ? CUDA_SUCCESS : push_in_emulator(context);
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  ++calls;
  *context = current;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  ++calls;
  *id = 1;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** arguments,
                        void** extra) {
  ++calls;
  return CUDA_SUCCESS;
}
