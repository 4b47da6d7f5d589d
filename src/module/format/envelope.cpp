#include "module/format/envelope.hpp"

#include <cstring>

#include "core/errors.hpp"
#include "module/bytes.hpp"
#include "module/format/file_kind.hpp"

namespace tiller::detail {
namespace {

// The hash of the envelope, with the hash of all that follows it in the checksum's place.
Hash checksum_of(std::span<const std::byte> file) {
  auto envelope = read_at<Envelope>(file, 0);
  envelope.checksum = hash_of(file.subspan(sizeof envelope));
  return hash_of(std::as_bytes(std::span(&envelope, 1)));
}

Error damaged(const Error& error) { return error.with(hint("build it again, or copy it again as a binary file")); }

}  // namespace

void seal(std::span<std::byte> file) {
  const auto size = static_cast<uint32_t>(file.size());
  std::memcpy(file.data() + offsetof(Envelope, size), &size, sizeof size);
  const Hash checksum = checksum_of(file);
  std::memcpy(file.data() + offsetof(Envelope, checksum), &checksum, sizeof checksum);
}

Result<void> check_envelope(std::span<const std::byte> file) {
  constexpr Code kCode = Code::kCorruptedData;
  const FileKind kind = kind_of(file);
  if (kind != FileKind::kModule) return fail(mistaken(kind, "a Tiller module"));
  if (file.size() < sizeof(Envelope)) {
    return fail(damaged(make_error(kCode, "the module is cut short: it has only {} bytes", file.size())));
  }

  const auto envelope = read_at<Envelope>(file, 0);
  if (file.size() != envelope.size || file.size() > kMaxModuleBytes) {
    return fail(
        damaged(make_error(kCode, "the module is {}: it has {} bytes, and its header says {}",
                           file.size() < envelope.size ? "cut short" : "too long", file.size(), envelope.size)));
  }
  if (checksum_of(file) != envelope.checksum) {
    return fail(damaged(make_error(kCode, "the module is damaged: its checksum does not match its contents")));
  }

  // Only now can the version be believed.
  TILLER_ENSURE(envelope.version != 0, kCode, "the module has format version 0, which never existed");
  if (envelope.version > kFormatVersion) {
    return fail(make_error(Code::kIncompatibleModule,
                           "the module has format version {}, and this release of Tiller reads up to version {}",
                           envelope.version, kFormatVersion)
                    .with(hint("upgrade Tiller, or build the module with this release")));
  }
  return {};
}

}  // namespace tiller::detail
