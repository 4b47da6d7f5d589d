#include "runtime/nvrtc.hpp"

#include <cuda.h>
#include <dlfcn.h>

#include <cstdlib>

#include "core/text.hpp"
#include "tiller/detail/native_call.hpp"

namespace tiller::detail {
namespace {

constexpr int kOldestMajor = 12;
constexpr int kBuiltMajor = CUDA_VERSION / 1000;

// Tries the loader's search, and then each toolkit. Only by the versioned name: libnvrtc.so belongs to development
// packages.
Result<bool> open_release(Library& library, int major, std::span<const char* const> roots,
                          Library::Attempts& attempts) {
  TILLER_TRY_ASSIGN(const String name, String::from("libnvrtc.so.{}", major));
  TILLER_TRY_ASSIGN(bool opened, library.open(name.c_str(), attempts));
  for (const char* root : roots) {
    for (const char* folder : {"lib64", "lib"}) {
      if (opened || root == nullptr) continue;
      TILLER_TRY_ASSIGN(const String path, String::from("{}/{}", root, folder));
      TILLER_TRY_ASSIGN(opened, library.open_in(path, name));
    }
  }
  return opened;
}

Result<void> search(Library& library) {
  const auto roots = toolkit_folders();
  Library::Attempts attempts;
  // The release that Tiller was built with comes first, wherever it is: the driver was probably chosen to match it.
  for (const int major : {kBuiltMajor, kBuiltMajor + 1, kBuiltMajor - 1}) {
    if (major < kOldestMajor) continue;
    TILLER_TRY_ASSIGN(const bool opened, open_release(library, major, roots, attempts));
    if (opened) return {};
  }
  for (const char* root : roots) {
    if (root != nullptr) attempts.print("\nthe lib64 and lib folders of {}", root);
  }
  return fail(library.explain(
      make_error(Code::kUnavailable, "NVRTC, the compiler of the CUDA Toolkit, was not found")
          .with(note("tried:{}", attempts))
          .with(hint("install CUDA 12.0 or later, or set TILLER_NVRTC to the path of libnvrtc.so; a module made "
                     "with `tiller build` runs without it")),
      "NVRTC"));
}

Result<void> open_path(Library& library, const String& path) {
  Library::Attempts attempts;
  TILLER_TRY_ASSIGN(const bool opened, library.open(path.c_str(), attempts));
  if (opened) return {};
  return fail(library.explain(
      make_error(Code::kUnavailable, "the NVRTC library {} cannot be opened", path)
          .with(note("tried:{}", attempts))
          .with(hint("TILLER_NVRTC and the nvrtc option take the path of a file such as libnvrtc.so.13")),
      "NVRTC"));
}

Result<void> identify(Nvrtc& nvrtc) {
  const std::string_view path = nvrtc.library.path();
  TILLER_ENSURE(nvrtc.nvrtcVersion.address != nullptr, Code::kUnavailable, "{} is not NVRTC: it has no nvrtcVersion",
                path);
  int major = 0;
  int minor = 0;
  TILLER_TRY(nvrtc.nvrtcVersion(&major, &minor));
  nvrtc.version = 1000 * major + 10 * minor;
  TILLER_ENSURE(major >= kOldestMajor, Code::kUnavailable, "{} is NVRTC {}, and Tiller needs {}.0 or later", path,
                CudaVersion{nvrtc.version}, kOldestMajor);
  return {};
}

// NVRTC opens its builtins by name alone, and not every build of it has a run path that leads to its own folder. If
// they are not there either, NVRTC says so when it compiles.
Result<void> open_builtins(const Nvrtc& nvrtc) {
  TILLER_TRY_ASSIGN(const String path, String::from("{}/libnvrtc-builtins.so.{}", folder_of(nvrtc.library.path()),
                                                    CudaVersion{nvrtc.version}));
  dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  return {};
}

}  // namespace

std::array<const char*, 5> toolkit_folders() {
  const auto named_by = [](const char* variable) {
    const char* folder = std::getenv(variable);
    return folder != nullptr && *folder != '\0' ? folder : nullptr;
  };
  return {named_by("CUDA_HOME"), named_by("CUDA_PATH"), named_by("CONDA_PREFIX"), "/usr/local/cuda",
          TILLER_BUILD_TOOLKIT};
}

Result<void> Nvrtc::open(const String& choice) {
  TILLER_TRY(choice.empty() ? search(library) : open_path(library, choice));
#define TILLER_RESOLVE(name) name.address = library.find(TILLER_DETAIL_SYMBOL(name));
  TILLER_NVRTC_FUNCTIONS(TILLER_RESOLVE)
#undef TILLER_RESOLVE
  Result<void> known = identify(*this).and_then([&] { return open_builtins(*this); });
  if (!known) library.close();
  return known;
}

}  // namespace tiller::detail
