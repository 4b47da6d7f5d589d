// .tim files, each given the size and the checksum that let it reach the decoder.
#include <vector>

#include "fuzz/walk.hpp"
#include "module/bytes.hpp"
#include "module/format/envelope.hpp"

void tiller::fuzz::fuzz_module(std::string_view input) {
  const std::span<const std::byte> bytes = detail::as_bytes(input);
  refused(Module::from_bytes(bytes), Code::kCorruptedData, Code::kIncompatibleModule);
  if (bytes.size() < sizeof(detail::Envelope)) return;

  std::vector<std::byte> file(bytes.begin(), bytes.end());
  detail::seal(file);
  const Result<Module> module = Module::wrap(file);
  if (!refused(module, Code::kCorruptedData, Code::kIncompatibleModule)) walk(*module);
}
