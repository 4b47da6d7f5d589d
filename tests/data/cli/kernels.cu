#include <tiller/device.cuh>

struct Point {
  float x, y, z;
};

__constant__ float table[4];

template <class T>
__global__ void scale(T factor, T* values, size_t count) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= factor;
}

extern "C" __global__ void trace(tiller::Checks checks, tiller::Array<const float, 2> m, float* sum) {
  TILLER_CHECK(checks, m.extent(0) == m.extent(1), "matrix is {} by {}, not square", m.extent(0), m.extent(1));
  atomicAdd(sum, m(threadIdx.x, threadIdx.x));
}

__global__ void transpose(tiller::Array<const float, 2> in, tiller::Array<float, 2> out) {
  out(threadIdx.x, threadIdx.y) = in(threadIdx.y, threadIdx.x);
}

__global__ void count_up(int* values) { values[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void shape(unsigned* out) {
  out[0] = gridDim.x, out[1] = gridDim.y, out[2] = gridDim.z, out[3] = blockDim.x, out[4] = blockDim.y, out[5] = blockDim.z;
}

__global__ void reverse(float* values) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

__global__ void rotate(tiller::Array<const float3, 1> in, float3* out) {
  const float3 v = in(in.extent(0) - 1 - threadIdx.x);
  out[threadIdx.x] = {v.y, v.z, v.x};
}

__global__ void conjugate(float2* values) { values[threadIdx.x].y *= -1; }

__global__ void shift(Point by, Point* points) { points[threadIdx.x].z += by.z; }

__global__ void crash(int* values) { values[1LL << 40] = 1; }
