// fuzz_seeds FOLDER writes each fuzzer's first inputs to FOLDER/NAME, from the tests' data and samples.
#include <fstream>
#include <map>

#include "emulator/engine/forms.hpp"
#include "module/samples.hpp"
#include "support/paths.hpp"
#include "tiller/compile.hpp"

namespace tiller::test {
namespace {

std::multimap<std::string, std::string> seeds;  // By fuzzer.

void add_files() {
  const std::multimap<std::string, std::string> readers = {{".cu", "source"}, {".cubin", "image"}, {".fatbin", "image"},
                                                           {".log", "log"},   {".npy", "npy"},     {".ptx", "emulator"},
                                                           {".ptx", "image"}, {".ptx", "log"}};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(data("."))) {
    for (const auto& [extension, fuzzer] : readers) {
      if (entry.path().extension() == extension) seeds.emplace(fuzzer, contents_of_file(entry.path()));
    }
  }
}

void add_module(const Module& module) {
  seeds.emplace("module", as_text(module.bytes()));
  for (const Signature& kernel : module.kernels()) seeds.emplace("symbol", kernel.symbol);
  for (const GlobalInfo& global : module.globals()) seeds.emplace("symbol", global.symbol);
  for (const ImageInfo& image : module.images()) {
    if (image.kind == ImageKind::kPtx) seeds.emplace("emulator", as_text(image.bytes.first(image.bytes.size() - 1)));
  }
}

void add_all() {
  add_files();
  add_module(must(Sample().build()));
  for (const char* name : {"images.ptx", "plain.fatbin", "sm_90a.cubin"}) add_module(must(stored_image(name)));
  for (const char* name : {"capi/kernels.cu", "cli/kernels.cu", "gpu/kernels.cu"}) {
    add_module(must(compile(make_runtime(), {.path = data(name).native(), .cache = false})));
  }
  for (const int architecture : {75, 90}) {
    for (const Form& form : forms_for(architecture)) seeds.emplace("emulator", ptx_for({form}, architecture));
  }
  seeds.emplace("source",
                "#include \"a.h\"\n#if __has_include(<sub/b.h>)\n\f#include <sub/b.h>\n\f#include \"../a.h\"");
  seeds.emplace("symbol", "_Z14__tiller_probeI14__tiller_wordsIJLy1125917086794241ELy2251834173498883EEEE");
  seeds.emplace("log", ".file 1 \"source.cu\"\n.loc 1 1 1\n/dev/null/tiller-0(1): error: x\n}\n");
  seeds.emplace("c_calls", "");
}

}  // namespace
}  // namespace tiller::test

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: fuzz_seeds FOLDER\n", stderr);
    return 2;
  }
  tiller::test::add_all();
  size_t number = 0;
  for (const auto& [fuzzer, bytes] : tiller::test::seeds) {
    const std::filesystem::path folder = std::filesystem::path(argv[1]) / fuzzer;
    std::filesystem::create_directories(folder);
    if (!(std::ofstream(folder / ("seed-" + std::to_string(++number)), std::ios::binary) << bytes)) return 1;
  }
}
