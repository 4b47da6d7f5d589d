#include "core/suggest.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace tiller::detail {
namespace {

constexpr size_t kMaxListed = 8;
constexpr size_t kMaxCompared = 96;

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Levenshtein's, ignoring case, over the first kMaxCompared bytes.
size_t edit_distance(std::string_view a, std::string_view b) {
  a = slice(a, 0, kMaxCompared);
  b = slice(b, 0, kMaxCompared);
  size_t row[kMaxCompared + 1];
  for (size_t j = 0; j <= b.size(); ++j) row[j] = j;
  for (size_t i = 0; i < a.size(); ++i) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (lower(a[i]) == lower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row[b.size()];
}

// "ns::scale<float>" without its namespace and template arguments, which people often leave off.
std::string_view stem(std::string_view name) {
  name = slice(name, 0, name.find_first_of("<("));
  return slice(name, name.rfind(':') + 1);
}

}  // namespace

void NameSuggester::consider(std::string_view known) {
  if (count_++ < kMaxListed) listed_.print("{}{}", count_ > 1 ? ", " : "", slice(known, 0, kMaxCompared));
  const size_t distance = std::min(edit_distance(wanted_, known), edit_distance(wanted_, stem(known)));
  if (distance < distance_) {
    distance_ = distance;
    nearest_ = known;
  }
}

Error NameSuggester::error(Code code, std::string_view owner, std::string_view what) const {
  Error error = make_error(code, "{} has no {} named '{}'", owner, what, wanted_);
  if (count_ == 0) return error.with(note("it has no {}s at all", what));
  error = count_ <= kMaxListed ? error.with(note("it has {}", listed_))
                               : error.with(note("it has {} and {} more", listed_, count_ - kMaxListed));
  const bool near = distance_ <= std::max<size_t>(2, wanted_.size() / 3) && distance_ < wanted_.size();
  return near ? error.with(hint("did you mean '{}'?", nearest_)) : error;
}

}  // namespace tiller::detail
