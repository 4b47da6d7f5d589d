// The limits on memory, kernels and checks, each just under and just over.

#include <dlpack/dlpack.h>
#include <sys/mman.h>

#include "gpu/fixture.hpp"
#include "support/caps.h"

namespace tiller::test {
namespace {

std::string repeated(std::string_view text, size_t count) {
  std::string all;
  for (size_t i = 0; i < count; ++i) all += text;
  return all;
}

class GpuLimits : public Capped<GpuTest> {
 protected:
  // The kernel `k` that `source` defines.
  Result<Kernel> build(const std::string& source) const {
    const std::string whole = "#include <tiller/device.cuh>\n" + source;
    return compile(runtime, {.source = whole, .targets = {device.target()}, .cache = false})
        .and_then([&](const Module& module) { return device.load(module); })
        .and_then([](const LoadedModule& module) { return module.kernel("k"); });
  }

  // Its parameters are Arrays, of 24 bytes each, and then chars.
  Result<Kernel> build_wide(size_t arrays, size_t chars) const {
    return build("__global__ void k(" + repeated("tiller::Array<float, 1>, ", arrays) + repeated("char, ", chars - 1) +
                 "char) {}");
  }

  Result<void> run_check(const std::string& file, const std::string& format_and_values) const {
    return build("#line 1 \"" + file + "\"\n__global__ void k(tiller::Checks c) { TILLER_CHECK(c, false, " +
                 format_and_values + "); }")
        .and_then([&](const Kernel& built) { return stream.launch(built, kOneThread); })
        .and_then([&] { return stream.wait(); });
  }
};

TEST_F(GpuLimits, AreTestedWithMemoryCapped) {
  constexpr size_t kTooMuch = size_t{kCapGibibytes + 1} << 30;
  void* pages = mmap(nullptr, kTooMuch, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  EXPECT_EQ(pages, MAP_FAILED);
}

TEST_F(GpuLimits, OfTheProcessThatLeaveNoRoomForNvrtcsStackAreAnError) {
  const rlimit before = lower_rlimit(RLIMIT_DATA, data_bytes() + (128 << 20));
  EXPECT_THAT(build("__global__ void k() {}"), FailsWith(Code::kOutOfMemory, HasSubstr("cannot start a thread")));
  setrlimit(RLIMIT_DATA, &before);
  EXPECT_OK(build("__global__ void k() {}"));
}

TEST_F(GpuLimits, OnABuffersSizeHoldExactly) {
  EXPECT_THAT(device.allocate<char>(INT64_MAX), FailsWith(Code::kOutOfMemory));
  EXPECT_THAT(device.allocate<char>(size_t{INT64_MAX} + 1), FailsWith(Code::kArgumentOutOfRange));
}

TEST_F(GpuLimits, OnAnElementsSizeHoldExactly) {
  ASSIGN(const auto largest, device.allocate<std::array<char, 65535>>(2));
  EXPECT_EQ(largest.size_bytes(), 2 * 65535);
  // That its type has no size is what keeps a Buffer of it from compiling.
  EXPECT_THAT(device.allocate(kElementType<std::array<char, 65536>>, 2), FailsWith(Code::kInvalidArgument));
}

TEST_F(GpuLimits, OnAxesHoldExactly) {
  const auto values = iota(2);
  ASSIGN(const View view, values.view({1, 1, 1, 1, 1, 1, 1, 2}));
  EXPECT_THAT(values.view({1, 1, 1, 1, 1, 1, 1, 1, 2}), FailsWith(Code::kArgumentOutOfRange));

  ASSIGN(const Kernel eight, build("__global__ void k(tiller::Array<float, 8> a) { a(0, 0, 0, 0, 0, 0, 0, 1) = 5; }"));
  ASSERT_OK(stream.launch(eight, kOneThread, view));
  EXPECT_THAT(read(values), ElementsAre(0, 5));
  EXPECT_THAT(build("__global__ void k(tiller::Array<float, 9>) {}"),
              FailsWith(Code::kCompilationFailed, HasSubstr("one to eight axes")));

  int64_t extents[] = {2, 1, 1, 1, 1, 1, 1, 1, 1};
  DLManagedTensor tensor{{values.native(), {kDLCUDA, 0}, 8, {kDLFloat, 32, 1}, extents, nullptr, 0}, nullptr, nullptr};
  EXPECT_OK(from_dlpack(device, &tensor));
  tensor.dl_tensor.ndim = 9;
  EXPECT_THAT(from_dlpack(device, &tensor), FailsWith(Code::kInvalidInterop, HasSubstr("9 axes")));
}

TEST_F(GpuLimits, OnTheNumberOfParametersHoldExactly) {
  ASSIGN(const Kernel widest, build_wide(0, 512));
  EXPECT_OK(stream.launch_list(widest, kOneThread, std::vector<Argument>(512, 1)));
  EXPECT_THAT(build_wide(0, 513), FailsWith(Code::kArgumentOutOfRange, HasSubstr("513 parameters")));
}

TEST_F(GpuLimits, OnTheBytesOfParametersHoldExactly) {
  ASSIGN(const Kernel largest, build_wide(2, 509));
  const auto values = iota(1);
  std::vector<Argument> arguments(511, 1);
  arguments[0] = arguments[1] = values;
  EXPECT_OK(stream.launch_list(largest, kOneThread, arguments));
  EXPECT_THAT(build_wide(1, 511), FailsWith(Code::kArgumentOutOfRange, HasSubstr("need 8200 bytes")));
}

TEST_F(GpuLimits, OnAChecksValuesHoldExactly) {
  EXPECT_THAT(run_check("k.cu", R"("{}{}{}{}{}{}{}{}", 1, 2, 3, 4, 5, 6, 7, 8)"),
              FailsWith(Code::kKernelCheckFailed, HasSubstr("12345678")));
  EXPECT_THAT(run_check("k.cu", R"("{}{}{}{}{}{}{}{}{}", 1, 2, 3, 4, 5, 6, 7, 8, 9)"),
              FailsWith(Code::kCompilationFailed, HasSubstr("at most 8 values")));
}

TEST_F(GpuLimits, OnAChecksTextsHoldExactly) {
  const std::string file = repeated("f", 253) + ".cu";
  const std::string format = repeated("m", 255) + "!";
  const auto has_both =
      FailsWith(Code::kKernelCheckFailed, AllOf(HasSubstr(": " + format + "\n"), HasSubstr(" " + file + ":1")));
  EXPECT_THAT(run_check(file, '"' + format + '"'), has_both);
  EXPECT_THAT(run_check("X" + file, '"' + format + "X\""), has_both);
}

TEST(FileLimits, LetChecksNameTheLaunchesOf1024Files) {
  in_fresh_process([] {
    const Gpu gpu;
    const Kernel failing = gpu.kernel("require_positive");
    std::vector<std::string> files(1025);
    for (size_t i = 0; i < files.size(); ++i) {
      files[i] = "file" + std::to_string(i) + ".cpp";
      must(gpu.stream.launch({failing, {files[i].c_str(), 7}}, kOneThread, i < 1023 ? 1 : 0));
      if (i == 1023) {
        EXPECT_THAT(gpu.stream.wait(), FailsWith(Code::kKernelCheckFailed, HasSubstr("launched at file1023.cpp:7")));
      }
    }
    EXPECT_THAT(gpu.stream.wait(), FailsWith(Code::kKernelCheckFailed,
                                             AllOf(HasSubstr("in require_positive"), Not(HasSubstr("launched")))));
  });
}

TEST_F(GpuLimits, OnTheNamesOfUnloadedKernelsHoldExactly) {
  const auto report_after_unloading = [&](int others) {
    const auto load = [&] { return must(must(device.load(loaded.module())).kernel("require_positive")); };
    must(stream.launch(load(), kOneThread, 0));
    must(device.reclaim());
    const Module tiny =
        must(compile(runtime, {.source = "__global__ void k() {}", .targets = {device.target()}, .cache = false}));
    for (int i = 0; i < others; ++i) must(must(device.load(tiny)).kernel("k"));
    return stream.wait();
  };
  EXPECT_THAT(report_after_unloading(127), FailsWith(Code::kKernelCheckFailed, HasSubstr("in require_positive, at")));
  EXPECT_THAT(report_after_unloading(128), FailsWith(Code::kKernelCheckFailed, HasSubstr("in a kernel, at")));
}

TEST_F(GpuLimits, HoldForWhateverAKernelWritesOverItsChecks) {
  for (const char* fill : {"0x11", "0xff", "0"}) {
    ASSIGN(const Kernel stray, build("__global__ void k(tiller::Checks c) { memset(c.launch, " + std::string(fill) +
                                     ", sizeof c.launch); TILLER_CHECK(c, false, \"damaged\"); }"));
    ASSERT_OK(stream.launch(stray, kOneThread));
    EXPECT_THAT(stream.wait(), FailsWith(Code::kKernelCheckFailed, HasSubstr("damaged")));
  }
}

}  // namespace
}  // namespace tiller::test
