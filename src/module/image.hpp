// Reads what PTX, a cubin or a fatbin says about itself. The driver takes no length, so these also check that all it
// will read lies inside the image. They fail with kCorruptedData.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "core/string.hpp"
#include "core/vector.hpp"
#include "tiller/module.hpp"

namespace tiller::detail {

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::span<const std::byte> as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }

// Views the image, which must outlive it. Its names end in no NUL.
struct ImageSummary {
  // For ModuleContents. `target.driver_version` is the oldest driver that loads it.
  Vector<ImageInfo> images;
  // Each `name` is the symbol's plain name if no other has the same, and otherwise the symbol. Parameters are kUnknown,
  // with their sizes.
  Vector<Signature> kernels;
  Vector<GlobalInfo> globals;  // Named likewise, and without those that the compiler made for itself.

  Vector<Parameter> parameter_storage;
  Vector<String> name_storage;
};

// With or without its NUL. Gives one image.
[[nodiscard]] Result<ImageSummary> read_ptx(std::string_view text);

// Gives one image.
[[nodiscard]] Result<ImageSummary> read_cubin(std::span<const std::byte> bytes);

// Gives an image for each target, all with the same bytes.
[[nodiscard]] Result<ImageSummary> read_fatbin(std::span<const std::byte> bytes);

// The oldest driver, as 1000 * major + 10 * minor, that compiles PTX of ".version MAJOR.MINOR".
int oldest_driver_for_ptx(int major, int minor);

// The oldest that loads a cubin from that toolkit: any of the same major version does.
constexpr int oldest_driver_for_cubin(int toolkit_version) { return toolkit_version / 1000 * 1000; }

// "ns::scale" for "_ZN2ns5scaleEfPf", and "scale<float>" for "_Z5scaleIfEvT_PS0_". Template arguments other than
// built-in types and integers are left off. A symbol that is not mangled, or not understood, is given back.
[[nodiscard]] Result<String> plain_name(std::string_view symbol);

}  // namespace tiller::detail
