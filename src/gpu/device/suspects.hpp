// The launches on one stream that a fault may be blamed on: the first distinct pairs of kernel and call site that are
// not known to have finished. The thread that uses the stream writes them, and whichever meets a fault reads them.
#pragma once

#include <atomic>

#include "core/string.hpp"
#include "gpu/device/names.hpp"
#include "tiller/site.hpp"

namespace tiller::detail {

class Suspects {
 public:
  // `position` is the launch's in its stream, and `finished` how far the stream is known to have got.
  [[gnu::always_inline]] void add(NameId name, Site site, uint64_t position, const std::atomic<uint64_t>& finished) {
    const uint64_t name_and_line = uint64_t{static_cast<uint32_t>(name)} << 32 | site.line;
    if (!latest_->is(site.file, name_and_line)) return add_other(site.file, name_and_line, position, finished);
    latest_->position.store(position, std::memory_order_relaxed);
  }

  // Adds a line for each that comes after `finished`, with the most recent last. Stops if memory runs out.
  void list(String& lines, const Names& names, uint64_t finished) const;

 private:
  struct Pair {
    bool is(const char* other_file, uint64_t other) const {
      return name_and_line.load(std::memory_order_relaxed) == other &&
             file.load(std::memory_order_relaxed) == other_file;
    }

    std::atomic<const char*> file;
    std::atomic<uint64_t> name_and_line;
    std::atomic<uint64_t> position;  // Of the pair's latest launch.
  };

  void add_other(const char* file, uint64_t name_and_line, uint64_t position, uint64_t finished);

  Pair pairs_[32] = {};
  Pair* latest_ = pairs_;
  Pair* end_ = pairs_ + 1;                // Of those that have been used.
  std::atomic<uint64_t> others_ = 0;      // Launches that found no room.
  std::atomic<uint64_t> last_other_ = 0;  // The position of the latest of those.
};

}  // namespace tiller::detail
