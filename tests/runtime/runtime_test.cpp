#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <fstream>

#include "core/status_tables.hpp"
#include "runtime/driver.hpp"
#include "support/paths.hpp"
#include "support/testing.hpp"
#include "tiller/device.hpp"
#include "tiller/driver.hpp"
#include "tiller/nvrtc.hpp"

namespace tiller::test {

std::vector<const char*> every_driver_symbol(const Runtime& runtime);
std::vector<const char*> every_nvrtc_symbol(const Runtime& runtime);

namespace {

const std::string kFake = root() / "lib/libtiller_fake_driver.so";

Result<LibraryInfo> open_driver(std::string_view path) { return must(Runtime::create({.driver = path})).driver(); }

// The fake reads its settings on each call, but a library that was accepted stays, and names codes, for good.
void with_fake(const char* variable, const char* value, void (*body)()) {
  in_fresh_process([&] {
    setenv(variable, value, 1);
    body();
  });
}

void expect_codes_are_named() {
  const auto text = [](int native) {
    return to_string(detail::native_failure(detail::FaultPoint::kDriver, native, nullptr));
  };
  EXPECT_THAT(text(4), HasSubstr(": CUDA_ERROR_DEINITIALIZED (4)\n"));
  EXPECT_THAT(text(34), HasSubstr(": CUDA_ERROR_STUB_LIBRARY (34)\n"));
  EXPECT_THAT(text(700), HasSubstr("error[TI_ERROR_DEVICE_LOST]: CUDA_ERROR_ILLEGAL_ADDRESS (700)\n"));
  EXPECT_EQ(text(12345), "error[TI_ERROR_UNKNOWN]: driver status 12345");
}

TEST(Runtime, IsCreatedWithoutOpeningAnything) {
  EXPECT_OK(Runtime::create({.driver = "/nowhere/libcuda.so.1", .nvrtc = "/nowhere/libnvrtc.so"}));
}

TEST(Runtime, SaysThatThereIsNoDriverAndWhatItTried) {
  in_fresh_process([] {
    if (dlopen("libcuda.so.1", RTLD_LAZY) != nullptr) return;
    unsetenv("TILLER_DRIVER");
    EXPECT_THAT(open_driver(""),
                FailsWith(Code::kUnavailable, AllOf(HasSubstr("no NVIDIA driver was found"),
                                                    HasSubstr("libcuda.so.1: cannot open shared object file"),
                                                    HasSubstr("TILLER_DRIVER=emulator"))));
  });
  if (dlopen("libcuda.so.1", RTLD_LAZY) != nullptr) GTEST_SKIP() << "this machine has a driver";
}

TEST(Runtime, BlamesALackOfFilesAndNotAMissingLibrary) {
  in_fresh_process([] {
    rlimit files = {};
    getrlimit(RLIMIT_NOFILE, &files);
    const rlimit none = {0, files.rlim_max};
    const Runtime runtime = must(Runtime::create({.driver = kFake}));
    setrlimit(RLIMIT_NOFILE, &none);
    const Result<LibraryInfo> opened[] = {runtime.driver(), runtime.nvrtc()};
    setrlimit(RLIMIT_NOFILE, &files);
    for (const auto& result : opened) {
      EXPECT_THAT(result,
                  FailsWith(Code::kUnavailable, AllOf(HasSubstr("too many files are open"), HasSubstr("ulimit -n"))));
    }
  });
}

TEST(Runtime, ForgetsALackOfFilesOnceItIsOver) {
  in_fresh_process([] {
    rlimit files = {};
    getrlimit(RLIMIT_NOFILE, &files);
    const rlimit none = {0, files.rlim_max};
    const Runtime runtime = must(Runtime::create({.nvrtc = "/nowhere/libnvrtc.so"}));
    setrlimit(RLIMIT_NOFILE, &none);
    const Result<LibraryInfo> starved = runtime.nvrtc();
    setrlimit(RLIMIT_NOFILE, &files);
    EXPECT_THAT(starved, FailsWith(Code::kUnavailable, HasSubstr("too many files are open")));
    EXPECT_THAT(runtime.nvrtc(), FailsWith(Code::kUnavailable, HasSubstr("TILLER_NVRTC")));
  });
}

TEST(Runtime, BlamesALackOfMemoryAndNotAMissingLibrary) {
#if SANITIZED
  GTEST_SKIP() << "a sanitizer cannot run with little address space";
#endif
  in_fresh_process([] {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlim_t limit = pages * static_cast<rlim_t>(getpagesize()) + (16 << 20);  // NVRTC takes over 50 MB.
    const rlimit tight = {limit, RLIM_INFINITY};
    if (setrlimit(RLIMIT_AS, &tight) != 0) return;
    EXPECT_THAT(must(Runtime::create()).nvrtc(),
                FailsWith(Code::kOutOfMemory, HasSubstr("address space to load NVRTC")));
  });
}

TEST(Runtime, TellsTheStubFromADriver) {
  with_fake("FAKE_STATUS", "34", [] {
    EXPECT_THAT(open_driver(kFake), FailsWith(Code::kUnavailable, AllOf(HasSubstr("is the CUDA Toolkit's stub"),
                                                                        HasSubstr("off LD_LIBRARY_PATH"))));
  });
}

TEST(Runtime, TellsTheToolkitsRealStubFromADriver) {
  if (!std::filesystem::exists(TILLER_CUDA_STUB)) GTEST_SKIP() << "the toolkit's stub is not installed";
  in_fresh_process([] {
    EXPECT_THAT(open_driver(TILLER_CUDA_STUB),
                FailsWith(CUDA_ERROR_STUB_LIBRARY, HasSubstr("is the CUDA Toolkit's stub")));
    EXPECT_EQ(dlopen(TILLER_CUDA_STUB, RTLD_LAZY | RTLD_NOLOAD), nullptr) << "it would shadow the real driver";
  });
}

TEST(Runtime, CountsNoDevicesAsAnAnswer) {
  with_fake("FAKE_STATUS", "100", [] {
    const Runtime runtime = must(Runtime::create({.driver = kFake}));
    EXPECT_THAT(runtime.device_count(), IsOkAndHolds(0));
    EXPECT_THAT(runtime.device(0), FailsWith(Code::kUnavailable, AllOf(HasSubstr("works, but finds no GPU"),
                                                                       HasSubstr("CUDA_VISIBLE_DEVICES"))));
  });
}

TEST(Runtime, NamesBothVersionsWhenTheDriverIsTooOld) {
  with_fake("FAKE_VERSION", "11080", [] {
    EXPECT_THAT(open_driver(kFake),
                FailsWith(Code::kUnavailable,
                          AllOf(HasSubstr("supports CUDA 11.8, and Tiller needs 12.0"), HasSubstr("525 or later"))));
  });
}

TEST(Runtime, NeedsAFunctionOnlyWhenItIsCalled) {
  with_fake("FAKE_STATUS", "0", [] {
    const Runtime runtime = must(Runtime::create({.driver = kFake}));
    EXPECT_OK(runtime.driver());
    EXPECT_THAT(runtime.device_count(),
                FailsWith(Code::kNotSupported, HasSubstr("this driver has no cuDeviceGetCount")));
    for (int twice = 0; twice < 2; ++twice) {
      EXPECT_THAT(TILLER_CU(runtime, cuMemFree)(0), FailsWith(Code::kNotSupported, HasSubstr("has no cuMemFree_v2")));
    }
  });
}

TEST(Runtime, NamesTheReleaseThatBroughtAMissingFunction) {
  with_fake("FAKE_VERSION", "12000", [] {
    const Runtime runtime = must(Runtime::create({.driver = kFake}));
    const auto needs = [](const std::string& release) {
      return FailsWith(Code::kNotSupported, HasSubstr("update the driver to one for CUDA " + release + " or later"));
    };
    EXPECT_THAT(TILLER_CU(runtime, cuCtxGetId)(nullptr, nullptr), needs("12.0"));
#if CUDA_VERSION >= 12040
    EXPECT_THAT(TILLER_CU(runtime, cuFuncGetParamInfo)(nullptr, 0, nullptr, nullptr), needs("12.4"));
#endif
#if CUDA_VERSION / 1000 == 13  // It came with 12.8, and then lost a parameter.
    EXPECT_THAT(TILLER_CU(runtime, cuMemcpy3DBatchAsync)(0, nullptr, 0, nullptr), needs("13.0"));
#endif
  });
}

TEST(Runtime, NamesCodesWhenTheDriverCannot) {
  with_fake("FAKE_STATUS", "0", [] {
    expect_codes_are_named();
    EXPECT_OK(open_driver(kFake));
    expect_codes_are_named();
  });
}

TEST(Runtime, NamesCodesForAProgramThatLinkedTheStub) {
  if (!std::filesystem::exists(TILLER_CUDA_STUB)) GTEST_SKIP() << "the toolkit's stub is not installed";
  in_fresh_process([] {
    void* stub = dlopen(TILLER_CUDA_STUB, RTLD_LAZY);
    ASSERT_NE(stub, nullptr) << dlerror();
    detail::use_driver_text(reinterpret_cast<detail::DriverText>(dlsym(stub, "cuGetErrorName")),
                            reinterpret_cast<detail::DriverText>(dlsym(stub, "cuGetErrorString")));
    expect_codes_are_named();
  });
}

TEST(Runtime, OpensOnlyVersionedNames) {
  namespace fs = std::filesystem;
  const fs::path emulator = root() / "lib/libtiller_emulator.so";
  // The loader reads its path as a process starts, so the parent lays the folder out, and the child inherits it.
  const fs::path folder = root() / "test-versioned-names";
  const char* inherited = std::getenv("LD_LIBRARY_PATH");
  const std::string path = inherited != nullptr ? inherited : "";
  if (!path.starts_with(folder.native())) {
    const Runtime runtime = make_runtime();
    const LibraryInfo nvrtc = must(runtime.nvrtc());
    fs::remove_all(folder);
    fs::create_directory(folder);
    fs::create_symlink(emulator, folder / "libcuda.so.1");
    fs::create_symlink(nvrtc.path, folder / ("libnvrtc.so." + std::to_string(nvrtc.version / 1000)));
    for (const char* decoy : {"libcuda.so", "libnvrtc.so"}) fs::create_symlink(kFake, folder / decoy);
    setenv("LD_LIBRARY_PATH", (folder.native() + (path.empty() ? "" : ":") + path).c_str(), 1);
  }
  in_fresh_process([&] {
    unsetenv("TILLER_DRIVER");
    unsetenv("TILLER_NVRTC");
    const Runtime runtime = must(Runtime::create());
    EXPECT_EQ(must(runtime.driver()).path, fs::canonical(emulator).native());
    EXPECT_OK(runtime.nvrtc());
  });
  inherited != nullptr ? setenv("LD_LIBRARY_PATH", path.c_str(), 1) : unsetenv("LD_LIBRARY_PATH");
  fs::remove_all(folder);
}

TEST(Runtime, CallsEachDriverFunctionByTheAbiOfCuda12) {
  SKIP_UNLESS_EMULATOR("NVIDIA's driver need not give the addresses that it exports");
  const Runtime runtime = make_runtime();
  detail::Driver driver;
  ASSERT_OK(driver.open(must(detail::String::from("emulator"))));
  const auto expect_same = [&](const auto& entry) {
    void* function = nullptr;
    ASSERT_OK(
        TILLER_CU(runtime, cuGetProcAddress)(entry.name, &function, 12000, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr));
    EXPECT_NE(function, nullptr) << entry.name;
    EXPECT_EQ(entry.address, function) << entry.name;
  };
#define EXPECT_SAME(name) expect_same(driver.name);
  TILLER_DRIVER_FUNCTIONS(EXPECT_SAME)
  EXPECT_SAME(event_elapsed_time)
}

TEST(Runtime, MentionsForkWhenAnotherLibraryHadStartedTheDriver) {
  in_fresh_process([] {
    const std::string path = on_emulator() ? root() / "lib/libtiller_emulator.so" : driver_under_test();
    ASSERT_EQ(reinterpret_cast<decltype(&cuInit)>(dlsym(dlopen(path.c_str(), RTLD_NOW), "cuInit"))(0), CUDA_SUCCESS);
    const pid_t child = fork();
    if (child == 0) {
      const Result<int> count = make_runtime().device_count();
      _exit(!count && count.error().hint().find("fork") != std::string_view::npos ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  });
}

TEST(Runtime, TakesDescriptionsFromADriverThatAnswers) {
  ASSERT_OK(make_runtime().driver());
  EXPECT_THAT(to_string(check(CUDA_ERROR_OUT_OF_MEMORY).error()),
              HasSubstr("CUDA_ERROR_OUT_OF_MEMORY (2): out of memory"));
}

TEST(Runtime, RefusesALibraryThatIsSomethingElse) {
  EXPECT_THAT(open_driver("libm.so.6"), FailsWith(Code::kUnavailable, HasSubstr("is not a CUDA driver")));
  EXPECT_THAT(open_driver("/nowhere/x.so"), FailsWith(Code::kUnavailable, HasSubstr("/nowhere/x.so cannot be opened")));
  EXPECT_THAT(must(Runtime::create({.nvrtc = "libm.so.6"})).nvrtc(),
              FailsWith(Code::kUnavailable, HasSubstr("is not NVRTC")));
  EXPECT_THAT(must(Runtime::create({.nvrtc = "/nowhere/x.so"})).nvrtc(),
              FailsWith(Code::kUnavailable, HasSubstr("TILLER_NVRTC")));
}

TEST(Runtime, PrefersAnOptionToTheEnvironment) {
  with_fake("TILLER_DRIVER", "/nowhere/x.so", [] {
    EXPECT_THAT(open_driver(""), FailsWith(Code::kUnavailable, HasSubstr("/nowhere/x.so")));
    EXPECT_OK(open_driver("emulator"));
  });
}

TEST(Runtime, FallsBackToTheEmulatorOnlyWhenAllowedAndSaysSo) {
  in_fresh_process([] {
    unsetenv("TILLER_DRIVER");
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    EXPECT_THAT(open_driver(""), FailsWith(Code::kUnavailable));
    EXPECT_THAT(must(Runtime::create({.driver = "/nowhere/x.so", .allow_emulator = true})).driver(),
                FailsWith(Code::kUnavailable));

    const Runtime runtime = must(Runtime::create({.allow_emulator = true}));
    std::string said;
    const auto guard = must(runtime.attach([&](const Diagnostic& note) { return said = text_of(note), true; }));
    ASSIGN(const Device device, runtime.device(0));
    EXPECT_THAT(device.name(), HasSubstr("emulator"));
    EXPECT_THAT(said, HasSubstr("note: using the emulator, because "));
  });
}

// TILLER_TEST_REAL_DRIVER names NVIDIA's own library, such as conda-forge's cuda-compat, which loads with no GPU.
TEST(Runtime, FindsEveryFunctionInNvidiasLibrary) {
  const char* path = on_emulator() ? std::getenv("TILLER_TEST_REAL_DRIVER") : driver_under_test().data();
  if (path == nullptr) GTEST_SKIP() << "needs NVIDIA's driver library: set TILLER_TEST_REAL_DRIVER";
  in_fresh_process([&] {
    detail::Driver driver;
    const Result<void> opened = driver.open(must(detail::String::from(path)));
    EXPECT_THAT(opened, ::testing::AnyOf(IsOk(), FailsWith(CUDA_ERROR_NO_DEVICE, HasSubstr("finds no GPU"))));
#define EXPECT_FOUND(name) EXPECT_NE(driver.name.address, nullptr) << #name;
    TILLER_DRIVER_FUNCTIONS(EXPECT_FOUND)
    EXPECT_FOUND(event_elapsed_time)
    EXPECT_STREQ(detail::describe_driver(2).description, "out of memory");
    const auto symbols = every_driver_symbol(Runtime());
    EXPECT_GT(symbols.size(), 350);
    if (driver.version < CUDA_VERSION) return;
    for (const char* symbol : symbols) EXPECT_NE(driver.library.find(symbol), nullptr) << symbol;
  });
}

TEST(Runtime, FindsEveryFunctionOfNvrtc) {
  const Runtime runtime = make_runtime();
  ASSIGN(const LibraryInfo nvrtc, runtime.nvrtc());
  if (nvrtc.version < CUDA_VERSION) GTEST_SKIP() << "this NVRTC is older than the headers";
  void* library = dlopen(nvrtc.path.data(), RTLD_LAZY);
  const auto symbols = every_nvrtc_symbol(runtime);
  EXPECT_GT(symbols.size(), 15);
  for (const char* symbol : symbols) EXPECT_NE(dlsym(library, symbol), nullptr) << symbol;
}

TEST(NativeCall, ReachesTheDriverWithTheCallersLine) {
  const Runtime runtime = make_runtime();
  int version = 0;
  ASSERT_OK(TILLER_CU(runtime, cuDriverGetVersion)(&version));
  EXPECT_EQ(version, must(runtime.driver()).version);

  CUdevice device = 0;
  const Result<void> result = TILLER_CU(runtime, cuDeviceGet)(&device, 9999);
  ASSERT_THAT(result, FailsWith(CUDA_ERROR_INVALID_DEVICE));
  EXPECT_EQ(result.error().site().line, __LINE__ - 2);
  EXPECT_EQ(result.error().call(), "cuDeviceGet");
}

TEST(NativeCall, ReachesNvrtc) {
  const Runtime runtime = make_runtime();
  int major = 0;
  int minor = 0;
  ASSERT_OK(TILLER_NVRTC(runtime, nvrtcVersion)(&major, &minor));
  EXPECT_EQ(1000 * major + 10 * minor, must(runtime.nvrtc()).version);
  EXPECT_STREQ(must(TILLER_NVRTC(runtime, nvrtcGetErrorString)(NVRTC_SUCCESS)), "NVRTC_SUCCESS");
  EXPECT_THAT(TILLER_NVRTC(runtime, nvrtcDestroyProgram)(nullptr),
              FailsWith(NVRTC_ERROR_INVALID_PROGRAM, HasSubstr("in nvrtcDestroyProgram, at ")));
}

}  // namespace
}  // namespace tiller::test
