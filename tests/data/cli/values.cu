#include <cuda_bf16.h>
#include <cuda_fp16.h>

// Shows what the command made of a file.
__global__ void keep(void* array) {}

// Shows what it made of a number.
template <class T>
__global__ void echo(T value, T* out) {
  *out = value;
}
