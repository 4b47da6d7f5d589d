#include "compiler/diagnostics/hints.hpp"

#include <algorithm>

#include "module/lexing.hpp"

namespace tiller::detail {
namespace {

using Advice = ShortText<1024>;

// Whether `list`, which begins and ends with a space, has that word.
bool lists(std::string_view list, std::string_view word) {
  ShortText<64> spaced;
  spaced.print(" {} ", word);
  return !word.empty() && !spaced.truncated() && contains(list, spaced);
}

std::string_view first_quoted(std::string_view message) {
  message = after(message, "\"");
  return take_until(message, '"');
}

bool toolkit_has(const Toolkit& toolkit, std::string_view folder, std::string_view name) {
  for (const Toolkit::Folder& root : toolkit.folders) {
    struct stat status {};
    const Result<String> path = String::from("{}/{}/{}", root.path, folder, name);
    if (path && look_at(*path, status).value_or(false)) return true;
  }
  return false;
}

bool lies_in(const Toolkit& toolkit, std::string_view file) {
  const auto holds = [&](const Toolkit::Folder& folder) { return file.starts_with(folder.path.view()); };
  return std::any_of(toolkit.folders.begin(), toolkit.folders.end(), holds);
}

void advise_on_header(Advice& advice, const Diagnostic& error, const Surroundings& around) {
  const std::string_view name = first_quoted(error.message);
  constexpr std::string_view kHostHeaders =
      " ctype.h errno.h fcntl.h inttypes.h omp.h pthread.h signal.h stdarg.h sys/time.h sys/types.h time.h unistd.h ";
  const bool from_toolkit = name.starts_with("cuda") || name.starts_with("cub/") || name.starts_with("curand") ||
                            name.starts_with("thrust/") || name.starts_with("nv/") ||
                            name.starts_with("cooperative_groups") || name == "mma.h";
  if (from_toolkit && around.toolkit.folders.empty()) {
    advice.print("the CUDA Toolkit's headers were not found beside {}; install them, or set CUDA_HOME",
                 around.nvrtc.library.path());
  } else if (lies_in(around.toolkit, error.location.file)) {
    advice.write(
        "this part of the toolkit needs a host compiler, or a package that is not installed; a later toolkit may "
        "let NVRTC compile it");
  } else if (name.find_first_of("./") == std::string_view::npos || lists(kHostHeaders, name)) {
    advice.print("<{}> belongs to the host's standard library, which device code cannot use; ", name);
    if (toolkit_has(around.toolkit, "cuda/std", name)) return advice.print("include <cuda/std/{}> instead", name);
    advice.write("keep host code in another file, and pass data to a kernel as a pointer or a tiller::Array");
  } else {
    advice.print("add the folder that holds {} to the include folders (-I), or give it as a header in memory", name);
  }
}

void advise_on_identifier(Advice& advice, std::string_view name) {
  static constexpr struct {
    std::string_view names;
    const char* header;
  } kHeaders[] = {
      {" int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t ", "cstdint"},
      {" INT_MIN INT_MAX UINT_MAX CHAR_BIT ", "climits"},
      {" FLT_MIN FLT_MAX FLT_EPSILON DBL_MIN DBL_MAX DBL_EPSILON ", "cfloat"},
      {" INFINITY NAN M_PI ", "cmath"},
      {" half half2 __float2half __half2float ", "cuda_fp16.h"},
      {" TILLER_CHECK ", "tiller/device.cuh"},
  };
  for (const auto& [names, header] : kHeaders) {
    if (lists(names, name)) return advice.print("add #include <{}>, which nvcc may have included for you", header);
  }
}

void advise(Advice& advice, const Diagnostic& error, const Surroundings& around) {
  const std::string_view message = error.message;
  const std::string_view line = error.location.source_line;
  if (error.location.file == kKernelNameFile) {
    advice.write("name a kernel as C++ would: ns::scale, scale<float>, or (void(*)(float*))scale for an overload");
  } else if (contains(message, "open source file \"")) {
    advise_on_header(advice, error, around);
  } else if (contains(message, "JIT mode") && lies_in(around.toolkit, error.location.file)) {
    advice.write(
        "this header of the toolkit is for host code: leave it out, or include it under #ifndef __CUDACC_RTC__");
  } else if (contains(message, "host variable")) {
    advice.write("mark the variable __device__ or __constant__, or make it constexpr");
  } else if (contains(message, "JIT mode")) {
    if (contains(line, " main(") || contains(line, " main (") || contains(message, "explicitly")) {
      return advice.write(
          "only device code is compiled here: move main and other host code to another file, or put it under "
          "#ifndef __CUDACC_RTC__");
    }
    advice.write(
        "mark the function __device__, or pass the option -default-device; if it is host code, put it under "
        "#ifndef __CUDACC_RTC__");
  } else if (message.starts_with("identifier \"")) {
    advise_on_identifier(advice, first_quoted(message));
  } else if (message.starts_with("incomplete type") &&
             (contains(message, "tiller::") || contains(line, "Checks") || contains(line, "Array<"))) {
    advice.write("add #include <tiller/device.cuh>");
  } else if (contains(message, "unrecognized token") && around.sources.direct && contains(line, "\xEF\xBB\xBF")) {
    advice.write("save the header without a byte-order mark: with a computed include, NVRTC reads it as it is");
  }
}

void check_release(Error& error, std::string_view folder, const Diagnostic& first, const Nvrtc& nvrtc) {
  const int version = header_version(folder);
  if (version == 0 || version / 10 == nvrtc.version / 10) return;
  error = error.with(note("the headers in {} are from CUDA {}, but {} is NVRTC {}", folder, CudaVersion{version},
                          nvrtc.library.path(), CudaVersion{nvrtc.version}));
  if (!first.location.file.starts_with(folder)) return;
  error = error.with(hint("use headers and an NVRTC from one toolkit; TILLER_NVRTC chooses the NVRTC"));
}

}  // namespace

Error with_advice(Error error, std::span<const Diagnostic> diagnostics, const Surroundings& surroundings) {
  Advice advice;
  const Diagnostic* first = nullptr;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.severity != Severity::kError) continue;
    // A kernel that failed to compile cannot be named either, and that is no fault of its name.
    if (first != nullptr && diagnostic.location.file == kKernelNameFile) break;
    if (first == nullptr) first = &diagnostic;
    if (advice.length() == 0) advise(advice, diagnostic, surroundings);
  }
  if (first == nullptr) return error;
  if (advice.length() > 0) error = error.with(hint(advice));

  const Nvrtc& nvrtc = surroundings.nvrtc;
  for (const String& folder : surroundings.sources.include_dirs) check_release(error, folder, *first, nvrtc);
  for (const Toolkit::Folder& folder : surroundings.toolkit.folders) check_release(error, folder.path, *first, nvrtc);
  return error;
}

}  // namespace tiller::detail
