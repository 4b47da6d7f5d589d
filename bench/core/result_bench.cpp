// A success and a driver's failure, each passed up through five calls that are not inlined: as a Result, beside a bare
// status code, an absl::StatusOr and an exception.

#include <stdexcept>
#include <string>

#include "side_by_side.hpp"
#include "tiller/driver.hpp"

#ifdef TILLER_HAS_ABSEIL
#include <absl/status/statusor.h>
#endif

// Also hides from the caller what the function does, as another source file would.
#ifdef __clang__
#define SEPARATE [[gnu::noinline, gnu::weak, gnu::aligned(64)]]
#else
#define SEPARATE [[gnu::noipa, gnu::aligned(64)]]
#endif

namespace tiller::bench {

constexpr int kDepth = 5;

// In each style the innermost call checks the status, and each of the others adds one to the value.

struct WithCode {
  template <int kLevel>
  SEPARATE static CUresult pass(CUresult status, int* value) {
    int inner = 0;
    if constexpr (kLevel > 1) status = pass<kLevel - 1>(status, &inner);
    if (status != CUDA_SUCCESS) return status;
    *value = inner + 1;
    return CUDA_SUCCESS;
  }

  static int run(CUresult status) {
    int value = 0;
    return pass<kDepth>(status, &value) == CUDA_SUCCESS ? value : -1;
  }
};

// The cheapest bare code: every call passes the same output pointer down.
struct WithOnePointer {
  template <int kLevel>
  SEPARATE static CUresult pass(CUresult status, int* value) {
    if constexpr (kLevel > 1) status = pass<kLevel - 1>(status, value);
    if (status != CUDA_SUCCESS) return status;
    *value = kLevel > 1 ? *value + 1 : 1;
    return CUDA_SUCCESS;
  }

  static int run(CUresult status) {
    int value = 0;
    return pass<kDepth>(status, &value) == CUDA_SUCCESS ? value : -1;
  }
};

struct WithResult {
  template <int kLevel>
  SEPARATE static Result<int> pass(CUresult status) {
    if constexpr (kLevel > 1) {
      TILLER_TRY_ASSIGN(const int inner, pass<kLevel - 1>(status));
      return inner + 1;
    } else {
      TILLER_TRY(check(status));
      return 1;
    }
  }

  static int run(CUresult status) {
    const Result<int> result = pass<kDepth>(status);
    return result ? *result : -1;
  }
};

struct WithException {
  template <int kLevel>
  SEPARATE static int pass(CUresult status) {
    if constexpr (kLevel > 1) {
      return pass<kLevel - 1>(status) + 1;
    } else {
      if (status != CUDA_SUCCESS) throw std::runtime_error("CUDA_ERROR_OUT_OF_MEMORY");
      return 1;
    }
  }

  static int run(CUresult status) {
    try {
      return pass<kDepth>(status);
    } catch (const std::runtime_error&) {
      return -1;
    }
  }
};

#ifdef TILLER_HAS_ABSEIL
struct WithAbseil {
  template <int kLevel>
  SEPARATE static absl::StatusOr<int> pass(CUresult status) {
    if constexpr (kLevel > 1) {
      absl::StatusOr<int> inner = pass<kLevel - 1>(status);
      if (!inner.ok()) return std::move(inner).status();
      return *inner + 1;
    } else {
      if (status != CUDA_SUCCESS) return absl::ResourceExhaustedError("CUDA_ERROR_OUT_OF_MEMORY");
      return 1;
    }
  }

  static int run(CUresult status) {
    const absl::StatusOr<int> result = pass<kDepth>(status);
    return result.ok() ? *result : -1;
  }
};
#endif

constexpr int kCalls = 2000;

template <class Style>
SEPARATE double time_calls(CUresult status) {
  return seconds_for([&] {
    for (int i = 0; i < kCalls; ++i) benchmark::DoNotOptimize(Style::run(status));
  });
}

template <class Peer>
void beside(benchmark::State& state, CUresult status) {
  const int expected = status == CUDA_SUCCESS ? kDepth : -1;
  if (WithResult::run(status) != expected || Peer::run(status) != expected) return state.SkipWithError("wrong result");
  side_by_side(
      state, kCalls, [&] { return time_calls<WithResult>(status); }, [&] { return time_calls<Peer>(status); });
}

template <class Peer>
void success(benchmark::State& state) {
  beside<Peer>(state, CUDA_SUCCESS);
}

template <class Peer>
void failure(benchmark::State& state) {
  beside<Peer>(state, CUDA_ERROR_OUT_OF_MEMORY);
}

BENCHMARK(success<WithCode>)->Name("success/code");
BENCHMARK(success<WithOnePointer>)->Name("success/pointer");
BENCHMARK(failure<WithOnePointer>)->Name("failure/pointer");
BENCHMARK(failure<WithCode>)->Name("failure/code");
BENCHMARK(failure<WithException>)->Name("failure/exception");
#ifdef TILLER_HAS_ABSEIL
BENCHMARK(success<WithAbseil>)->Name("success/abseil");
BENCHMARK(failure<WithAbseil>)->Name("failure/abseil");
#endif

}  // namespace tiller::bench

// `--count result|code|pointer STATUS` makes one round of calls, for callgrind.
int main(int argc, char** argv) {
  using namespace tiller::bench;
  if (argc == 4 && argv[1] == std::string("--count")) {
    const std::string style = argv[2];
    const auto status = static_cast<CUresult>(std::stoi(argv[3]));
    WithResult::run(status);  // The first failure reads the environment.
    (style == "result" ? time_calls<WithResult>
     : style == "code" ? time_calls<WithCode>
                       : time_calls<WithOnePointer>)(status);
    return 0;
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
