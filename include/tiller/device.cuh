// For kernels: arrays that know their shape, and checks that fail without ruining the context.
//
//   extern "C" __global__ void trace(tiller::Checks checks, tiller::Array<const double, 2> m, double* sum) {
//     TILLER_CHECK(checks, m.extent(0) == m.extent(1), "matrix is {} by {}, not square", m.extent(0), m.extent(1));
//     atomicAdd(sum, m.at(checks, threadIdx.x, threadIdx.x));  // at() checks bounds, () does not
//   }
//
// A thread that fails a check leaves the kernel, and the next wait on its stream returns kKernelCheckFailed. The other
// threads run on: __syncthreads() is safe, but a shuffle from the thread that left gives an undefined value, and a
// counted barrier, a cuda::barrier or a grid sync that expects it may hang.
//
// tiller::compile supplies this header. It also compiles under nvcc, and on the host, and includes nothing. The layouts
// here are stored in modules, so they never change.
#pragma once

#ifdef __CUDACC__
#define TILLER_DETAIL_ANYWHERE __host__ __device__
#else
#define TILLER_DETAIL_ANYWHERE
#endif

namespace tiller {
namespace detail {

enum CheckValueKind : unsigned {
  kCheckSigned = 1,
  kCheckUnsigned,
  kCheckFloat,
  kCheckDouble,
  kCheckBool,
  kCheckAddress
};

constexpr int kMaxCheckValues = 8;

// In mapped host memory. One thread fills it with plain stores, and sets `published` last.
struct CheckRecord {
  unsigned published;
  unsigned line;
  unsigned kinds;  // A CheckValueKind in each four bits, from the lowest; then 0.
  unsigned block[3];
  unsigned thread[3];
  unsigned reserved;
  unsigned long long launch[2];
  unsigned long long values[kMaxCheckValues];
  char format[232];
  char file[160];  // The end of the name, if it is too long.
};

// In device memory, since PCIe has no atomics on the host's. The thread that sets `claimed` writes the record.
struct CheckClaim {
  unsigned claimed;
  CheckRecord* record;
};

}  // namespace detail

// Where a kernel's failed checks go. Take it as any one parameter, and pass it on by value. Stream::launch supplies it,
// and Stream::checks makes one for <<<>>>. Its members are not for users.
struct Checks {
  detail::CheckClaim* claim;
  unsigned long long launch[2];  // Tells the host which launch this is.
};

#ifdef __CUDACC__
namespace detail {

struct CheckValue {
  unsigned long long bits;
  unsigned kind;
};

template <class T>
__device__ __forceinline__ CheckValue check_value(T value) {
  if constexpr (__is_class(T)) {  // A half or a bfloat16.
    return check_value(static_cast<float>(value));
  } else if constexpr (__is_enum(T)) {
    return check_value(+static_cast<__underlying_type(T)>(value));
  } else {
    return {static_cast<unsigned long long>(value), T(-1) < T(1) ? kCheckSigned : kCheckUnsigned};
  }
}
template <class T>
__device__ __forceinline__ CheckValue check_value(T* value) {
  return {reinterpret_cast<unsigned long long>(value), kCheckAddress};
}
__device__ __forceinline__ CheckValue check_value(bool value) { return {value ? 1ULL : 0ULL, kCheckBool}; }
__device__ __forceinline__ CheckValue check_value(float value) { return {__float_as_uint(value), kCheckFloat}; }
__device__ __forceinline__ CheckValue check_value(double value) {
  return {static_cast<unsigned long long>(__double_as_longlong(value)), kCheckDouble};
}

template <int kCapacity>
__device__ __forceinline__ void copy_text(char (&to)[kCapacity], const char* from) {
  int i = 0;
#pragma unroll 1
  for (; i < kCapacity - 1 && from[i] != 0; ++i) to[i] = from[i];
  to[i] = 0;
}

// `exit` ends only this thread, where a trap or an assert would ruin the context.
template <class... Values>
[[noreturn]] __device__ __noinline__ void fail_check(Checks checks, const char* file, unsigned line, const char* format,
                                                     Values... values) {
  static_assert(sizeof...(Values) <= kMaxCheckValues, "a check reports at most 8 values");
  if (checks.claim != nullptr && atomicExch(&checks.claim->claimed, 1U) == 0) {
    CheckRecord& record = *checks.claim->record;
    unsigned count = 0;
    unsigned kinds = 0;
    ((record.values[count] = check_value(values).bits, kinds |= check_value(values).kind << 4 * count++), ...);
    (void)count;
    record.kinds = kinds;
    record.line = line;
    record.launch[0] = checks.launch[0], record.launch[1] = checks.launch[1];
    record.block[0] = blockIdx.x, record.block[1] = blockIdx.y, record.block[2] = blockIdx.z;
    record.thread[0] = threadIdx.x, record.thread[1] = threadIdx.y, record.thread[2] = threadIdx.z;
    copy_text(record.format, format);
#pragma unroll 1
    for (const char* end = file; *end != 0; ++end) file += end - file >= int{sizeof record.file} - 1;
    copy_text(record.file, file);
    __threadfence_system();
    *static_cast<volatile unsigned*>(&record.published) = 1;
  }
  asm volatile("exit;" ::: "memory");
  __builtin_unreachable();
}

// Checks, and the line that they were passed from.
struct ChecksAt {
#if defined(__CUDACC_RTC__) && __CUDACC_VER_MAJOR__ < 13  // It has no __builtin_FILE.
  __device__ __forceinline__ ChecksAt(Checks passed) : checks(passed), file(""), line(0) {}
#else
  __device__ __forceinline__ ChecksAt(Checks passed, const char* in = __builtin_FILE(), unsigned at = __builtin_LINE())
      : checks(passed), file(in), line(at) {}
#endif

  Checks checks;
  const char* file;
  unsigned line;
};

}  // namespace detail
#endif  // __CUDACC__

// What a View or a Buffer becomes in a kernel. Use `const T` for one that the kernel only reads.
template <class T, int Rank>
struct Array {
  static_assert(Rank >= 1 && Rank <= 8, "an Array has one to eight axes");

  TILLER_DETAIL_ANYWHERE long long extent(int axis) const { return extents[axis]; }
  TILLER_DETAIL_ANYWHERE long long stride(int axis) const { return strides[axis]; }

  TILLER_DETAIL_ANYWHERE long long size() const {
    long long count = 1;
    for (int axis = 0; axis < Rank; ++axis) count *= extents[axis];
    return count;
  }

  // Unchecked.
  template <class... Indices>
  TILLER_DETAIL_ANYWHERE T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank, "give one index for each axis");
    int axis = 0;
    long long offset = 0;
    ((offset += static_cast<long long>(indices) * strides[axis++]), ...);
    return data[offset];
  }

#ifdef __CUDACC__
  // Fails a check if an index is negative or past its extent.
  template <class... Indices>
  __device__ __forceinline__ T& at(detail::ChecksAt from, Indices... indices) const {
    int axis = 0;
    (check_index(from, axis++, static_cast<long long>(indices)), ...);
    return (*this)(indices...);
  }
#endif

  T* data;
  long long extents[Rank];
  long long strides[Rank];  // In elements.

#ifdef __CUDACC__
 private:
  __device__ __forceinline__ void check_index(const detail::ChecksAt& from, int axis, long long index) const {
    if (__builtin_expect(static_cast<unsigned long long>(index) >= static_cast<unsigned long long>(extents[axis]), 0)) {
      detail::fail_check(from.checks, from.file, from.line, "index {} is out of range for axis {}, whose extent is {}",
                         index, axis, extents[axis]);
    }
  }
#endif
};

}  // namespace tiller

#undef TILLER_DETAIL_ANYWHERE

// TILLER_CHECK(checks, condition, "format {}", values...): unless the condition holds, records the message and ends
// this thread. It takes up to eight numbers or pointers, which are evaluated only on failure. NDEBUG does not remove
// it.
#define TILLER_CHECK(checks, condition, ...)                                                                      \
  do {                                                                                                            \
    if (__builtin_expect(!(condition), 0)) ::tiller::detail::fail_check(checks, __FILE__, __LINE__, __VA_ARGS__); \
  } while (false)
