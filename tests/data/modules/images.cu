// The source of the images beside it, which stand for what users build with nvcc. README.md has the commands.

struct Pair {
  double first;
  char second;
};

struct Large {
  char bytes[4400];
};

__device__ int counter;
__constant__ float weights[4] = {1, 2, 3, 4};

namespace app {
__device__ short history[5];

__global__ void weigh(float* values, Pair pair, char count) {
  if (threadIdx.x < count) values[threadIdx.x] = weights[threadIdx.x] * pair.first + pair.second;
}
}  // namespace app

template <class T, int kOffset>
__global__ void scale(T factor, T* values) {
  values[threadIdx.x] = values[threadIdx.x] * factor + kOffset;
}
template __global__ void scale<float, 3>(float, float*);

extern "C" __global__ void tick() { atomicAdd(&counter, 1); }

__global__ void add(int amount) { counter += amount; }
__global__ void add(double amount) { counter += static_cast<int>(amount); }

#ifdef LARGE
__global__ void last(char* out, Large large) { *out = large.bytes[4399]; }
#endif
