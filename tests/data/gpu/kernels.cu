// The kernels that the tests of devices and streams share.
#include <tiller/device.cuh>

using tiller::Array;
using tiller::Checks;

__device__ long long global_index() { return blockIdx.x * static_cast<long long>(blockDim.x) + threadIdx.x; }

struct Affine {
  float scale;
  float offset;
  int count;
};
enum class Mode : unsigned char { kOff, kOn };

__constant__ float weights[3] = {1, 2, 3};
__device__ int counter;

extern "C" {

__global__ void scale(float factor, float* values, size_t count) {
  if (global_index() < count) values[global_index()] *= factor;
}

__global__ void add(const float* from, float* to, int count) {
  if (global_index() < count) to[global_index()] += from[global_index()];
}

__global__ void integers(long long* out, signed char a, unsigned short b, int c, unsigned long long d) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d;
}

__global__ void affine(Affine f, float* values) {
  if (global_index() < f.count) values[global_index()] = values[global_index()] * f.scale + f.offset;
}

__global__ void odds_and_ends(float3* out, float3 v, bool negate, Mode mode, const void* optional) {
  const float sign = negate ? -1 : 1;
  *out = {sign * v.x, mode == Mode::kOn ? v.y : 0, optional != nullptr ? v.z : 0};
}

__global__ void nothing() {}

// Writes what the launch looked like.
__global__ void dimensions(unsigned* out) {
  out[0] = gridDim.x, out[1] = gridDim.y, out[2] = gridDim.z;
  out[3] = blockDim.x, out[4] = blockDim.y, out[5] = blockDim.z;
}

__global__ void __launch_bounds__(64) narrow(unsigned* out) { *out = blockDim.x * blockDim.y; }

__global__ void last_shared_word(unsigned* out, unsigned words) {
  extern __shared__ unsigned shared[];
  if (threadIdx.x == 0) shared[words - 1] = words;
  __syncthreads();
  if (threadIdx.x == 1) *out = shared[words - 1];
}

__global__ void copy_matrix(Array<const float, 2> from, Array<float, 2> to) {
  const long long row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < from.extent(0) && global_index() < from.extent(1)) to(row, global_index()) = from(row, global_index());
}

__global__ void increment(Array<float, 1> values, float by) {
  if (global_index() < values.size()) values(global_index()) += by;
}

__global__ void use_globals(float* out) {
  *out = weights[0] + weights[1] + weights[2];
  ++counter;
}

__global__ void write_at(int* base, long long offset) { base[offset] = 1; }

__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// Runs until the host sets the flag. It gives up in the end, so that a failing test cannot hang a GPU.
__global__ void spin(const volatile int* flag) {
  for (const auto start = nanoseconds(); *flag == 0 && nanoseconds() - start < 20'000'000'000;) __nanosleep(1000);
}

__global__ void greet() { printf("hello"); }

#line 1000
__global__ void trace(Checks checks, Array<const double, 2> m, Array<double, 1> sum) {
  TILLER_CHECK(checks, m.extent(0) == m.extent(1), "matrix is {} by {}, not square", m.extent(0), m.extent(1));
  atomicAdd(&sum(0), m.at(checks, threadIdx.x, threadIdx.x));
}

#line 2000
__global__ void pick(Array<const float, 1> values, int index, Checks checks, float* out) {
  *out = values.at(checks, index);
}

__global__ void require_positive(Checks checks, int value) { TILLER_CHECK(checks, value > 0, "{} is not positive", value); }

__global__ void all_fail(Checks checks) {
  TILLER_CHECK(checks, false, "thread {} is {} of block {}", global_index(), threadIdx.x, blockIdx.x);
}

__global__ void every_value(Checks checks) {
  TILLER_CHECK(checks, false, "{} {} {} {} {} {} {} {} 100%s {}", static_cast<signed char>(-1), ~0ULL, 0.1f, 1e300, true,
               Mode::kOn, reinterpret_cast<int*>(0xabc0), -5000000000LL);
}

#define TEN(text) text text text text text text text text text text
__global__ void long_message(Checks checks) { TILLER_CHECK(checks, false, "{} " TEN(TEN("abc")), 7); }

__device__ __noinline__ void require_below(Checks checks, unsigned value, unsigned limit) {
  TILLER_CHECK(checks, value < limit, "past {}", limit);
}

// The threads from `limit` on leave before the barrier, from a function that is not inlined.
__global__ void count_survivors(Checks checks, unsigned limit, int* survivors) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  require_below(checks, threadIdx.x, limit);
  atomicAdd(&count, 1);
  __syncthreads();
  if (threadIdx.x == 0) *survivors = count;
}

}  // extern "C"
