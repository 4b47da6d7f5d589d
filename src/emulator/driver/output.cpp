#include "emulator/driver/output.hpp"

#include <vector>

#include "emulator/driver/call.hpp"

namespace tiller::emulator::driver {
namespace {

struct HeldOutput {
  void write() {
    for (const auto& [file, text] : pieces) {
      std::fwrite(text.data(), 1, text.size(), file);
      std::fflush(file);
    }
    pieces.clear();
    bytes = 0;
  }

  std::mutex mutex;
  std::vector<std::pair<std::FILE*, std::string>> pieces;
  size_t bytes = 0;
};

}  // namespace

void hold_output(std::FILE* file, const std::string& text) {
  constexpr size_t kCapacity = size_t{1} << 20;  // Past this a GPU loses the oldest text. The emulator writes it early.
  auto& held = immortal<HeldOutput>();
  const std::lock_guard lock(held.mutex);
  held.pieces.emplace_back(file, text);
  held.bytes += text.size();
  if (held.bytes > kCapacity) held.write();
}

void flush_output() {
  auto& held = immortal<HeldOutput>();
  const std::lock_guard lock(held.mutex);
  held.write();
}

}  // namespace tiller::emulator::driver
