// The source of version1.tim.
#include <tiller/device.cuh>

__constant__ float bias = 1;

extern "C" __global__ void fill(float* values, int count, float value) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] = value;
}

// to = from * factor + bias
template <class T>
__global__ void advance(tiller::Checks checks, tiller::Array<const T, 2> from, tiller::Array<T, 2> to, T factor) {
  const long long x = blockIdx.x * blockDim.x + threadIdx.x;
  const long long y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y >= to.extent(0) || x >= to.extent(1)) return;
  TILLER_CHECK(checks, factor > 0, "factor {} is not above {}", factor, 0);
  to(y, x) = from.at(checks, y, x) * factor + bias;
}
