#include "gpu/launch/checks.hpp"

#include <bit>
#include <cstring>

#include "gpu/memory/allocation.hpp"

namespace tiller::detail {
namespace {

static_assert(sizeof(Checks) == 24 && sizeof(CheckClaim) == 16 && sizeof(CheckRecord) == 624,
              "these layouts are stored in modules");

FormatKind to_format(CheckWord kind, CheckWord bits, FormatWord& word) {
  word.integer = bits;
  switch (kind) {
    case kCheckSigned: return FormatKind::kSigned;
    case kCheckFloat: word.real = std::bit_cast<float>(static_cast<uint32_t>(bits)); return FormatKind::kFloat;
    case kCheckDouble: word.real = std::bit_cast<double>(bits); return FormatKind::kDouble;
    case kCheckBool: return FormatKind::kBool;
    case kCheckAddress: return FormatKind::kAddress;
    default: return FormatKind::kUnsigned;
  }
}

std::string_view text_in(const char (&field)[kCheckTextBytes]) { return {field, strnlen(field, sizeof field)}; }

Error describe(const CheckRecord& record, const Labels& labels) {
  FormatKind kinds[1 + kMaxCheckValues + 1] = {FormatKind::kText};
  FormatWord words[2 + kMaxCheckValues];
  FormatWord* values = store_value(words, text_in(record.format));
  for (CheckWord left = record.kinds_and_line >> 32, i = 0; left != 0; left >>= 4, ++i) {
    kinds[1 + i] = to_format(left & 15, record.values[i], values[i]);
  }
  const Error error = annotated(static_error(Code::kKernelCheckFailed, "a check in a kernel failed"),
                                EntryKind::kMessage, {kinds, words});

  ShortText<kCheckTextBytes + 32> place;
  const auto line = static_cast<uint32_t>(record.kinds_and_line);
  if (line != 0) place.print(" at {}:{},", text_in(record.file), line);
  return error.with(origin("in {},{} block ({},{},{}), thread ({},{},{})",
                           labels.text(Lane::label_of(record.launch[1])), place, record.block & 0xffffffff,
                           record.block >> 32 & 0xffff, record.block >> 48, record.thread & 0x7ff,
                           record.thread >> 11 & 0x7ff, record.thread >> 22));
}

Error launched(const Error& error, const char* verb, Site site) {
  if (site.file == nullptr) return error;
  ShortText<512> where;
  write_site(where, site);
  return error.with(origin("{} {}", verb, where));
}

}  // namespace

Result<Ref<LaneLease>> LaneLease::take(DeviceState& device) {
  TILLER_TRY_ASSIGN(auto lease, make<LaneLease>(device));
  TILLER_TRY_ASSIGN(lease->lane_, device.relaxed([&] { return device.lanes.take(device.driver); }));
  ignore(lease->collect());  // What the last owner could not collect is not for this one.
  return lease;
}

LaneLease::~LaneLease() {
  if (lane_ != nullptr && !lent_for_good && !in_forked_child) device_->lanes.put_back(lane_);
}

Result<void> LaneLease::collect() {
  if (!has_failure()) return {};
  __atomic_store_n(&lane_->record->published, 0, __ATOMIC_RELAXED);
  const CheckRecord record = *lane_->record;
  lane_->still_claimed = true;

  const Site issued = Lane::site_of(reinterpret_cast<const char*>(record.launch[0]), record.launch[1]);
  const Site replayed{replay_file_.load(std::memory_order_relaxed), replay_line_.load(std::memory_order_relaxed)};
  const Error error =
      launched(describe(record, device_->labels), replayed.file != nullptr ? "captured" : "launched", issued);
  return fail(launched(error, "last launched", replayed));
}

Result<void> LaneLease::clear_claim(CUstream stream) const {
  TILLER_TRY(device_->driver.cuMemsetD32Async(device_address(lane_->claim), 0, 1, stream));
  lane_->still_claimed = false;
  return {};
}

void LaneLease::note_replay(Site site) {
  replay_file_.store(site.file, std::memory_order_relaxed);
  replay_line_.store(site.line, std::memory_order_relaxed);
}

}  // namespace tiller::detail
