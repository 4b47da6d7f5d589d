#include "gpu/device/suspects.hpp"

#include "core/errors.hpp"

namespace tiller::detail {

void Suspects::add_other(const char* file, uint64_t name_and_line, uint64_t position, uint64_t finished) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  // A program repeats its launches in order, so the search starts just after the latest.
  Pair* pair = latest_;
  do {
    if (++pair == end_) pair = pairs_;
  } while (pair != latest_ && !pair->is(file, name_and_line));

  if (pair == latest_) {
    const auto is_finished = [&](const Pair& old) { return old.position.load(kRelaxed) <= finished; };
    pair = end_ != std::end(pairs_) ? end_++ : std::find_if(pairs_, end_, is_finished);
  }
  if (pair == std::end(pairs_)) {
    others_.store(last_other_.load(kRelaxed) > finished ? others_.load(kRelaxed) + 1 : 1, kRelaxed);
    return last_other_.store(position, kRelaxed);
  }
  pair->file.store(file, kRelaxed);
  pair->name_and_line.store(name_and_line, kRelaxed);
  pair->position.store(position, kRelaxed);
  latest_ = pair;
}

void Suspects::list(String& lines, const Names& names, uint64_t finished) const {
  uint64_t listed = finished;
  for (size_t count = 0; count < std::size(pairs_); ++count) {
    const Pair* next = nullptr;
    for (const Pair& pair : pairs_) {
      if (pair.position > listed && (next == nullptr || pair.position < next->position)) next = &pair;
    }
    if (next == nullptr) break;
    listed = next->position;
    const Site site{next->file, static_cast<uint32_t>(next->name_and_line)};
    ShortText<1024> line;
    names.write(line, static_cast<NameId>(next->name_and_line >> 32));
    if (site.file != nullptr) line.write(", launched ");
    write_site(line, site);
    ignore(lines.append("\n{}", line));
  }
  if (last_other_ > finished) ignore(lines.append("\n({} more on the same stream)", others_.load()));
}

}  // namespace tiller::detail
