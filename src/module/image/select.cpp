#include "module/image/select.hpp"

#include <algorithm>
#include <tuple>

#include "core/object.hpp"
#include "module/image/fatbin.hpp"

namespace tiller::detail {
namespace {

// A cubin or PTX, alone or inside a fatbin.
struct Candidate {
  const ImageInfo* image;
  ImageKind kind;
  Target target;
};

bool fits_gpu(const Candidate& code, Target device) {
  const auto& [sm, suffix, driver_version] = code.target;
  if (suffix == 'a' || sm >= device.sm) return sm == device.sm;
  const bool same_major = sm / 10 == device.sm / 10;
  // Thor, which CUDA 12 numbers 10.1, is a family of its own.
  if (suffix == 'f') return same_major && sm != 101 && device.sm != 101;
  return same_major || code.kind == ImageKind::kPtx;
}

bool fits_driver(const Candidate& code, Target device) {
  return device.driver_version == 0 || code.target.driver_version <= device.driver_version;
}

// Lower is better.
auto rank(const Candidate& code) {
  const int kind = code.kind == ImageKind::kPtx ? 2 : code.image->kind == ImageKind::kFatbin ? 1 : 0;
  const int suffix = code.target.suffix == 'a' ? 0 : code.target.suffix == 'f' ? 1 : 2;
  return std::tuple(kind, -code.target.sm, suffix, code.image);
}

Result<Vector<Candidate>> candidates_of(const Module& module) {
  Vector<Candidate> candidates;
  for (const ImageInfo& image : module.images()) {
    if (image.kind != ImageKind::kFatbin) {
      TILLER_TRY(candidates.push({&image, image.kind, image.target}));
      continue;
    }
    TILLER_TRY_ASSIGN(const Vector<FatbinMember> members, fatbin_members(image.bytes));
    for (const FatbinMember& member : members) TILLER_TRY(candidates.push({&image, member.kind, member.target}));
  }
  return candidates;
}

const char* name_of(ImageKind kind) { return kind == ImageKind::kPtx ? "PTX" : "a cubin"; }

Error nothing_fits(std::span<const Candidate> candidates, Target device) {
  const Target gpu = {.sm = device.sm};
  ShortText<1024> has;
  const Candidate* nearest = nullptr;  // Of those that only the driver rules out.
  for (const Candidate& code : candidates) {
    has.print("{}{} for {}", has.length() > 0 ? ", " : "", name_of(code.kind), code.target);
    const bool nearer = nearest == nullptr || code.target.driver_version < nearest->target.driver_version;
    if (nearer && fits_gpu(code, device)) nearest = &code;
  }
  if (nearest == nullptr) {
    return make_error(Code::kIncompatibleModule, "the module has no code for this device, which is {}", gpu)
        .with(note("it has {}", has))
        .with(hint("build it with --arch {}, or add that to the targets that it is compiled for", gpu));
  }

  const CudaVersion needed{nearest->target.driver_version};
  const CudaVersion found{device.driver_version};
  const Error error = make_error(Code::kIncompatibleModule,
                                 "the module has {} for {}, but it needs a driver for CUDA {}, and this one is for {}",
                                 name_of(nearest->kind), nearest->target, needed, found)
                          .with(note("it has {}, and the device is {}", has, gpu));
  if (needed.number / 1000 != found.number / 1000) {
    return error.with(hint("upgrade the driver, or build the module with CUDA {}", found));
  }
  return error.with(hint("build it with --arch {}, since this driver loads a cubin from CUDA {}; or upgrade the driver",
                         gpu, needed));
}

}  // namespace

Result<Vector<const ImageInfo*>> usable_images(const Module& module, Target device) {
  if (!module) return fail(empty_handle("Module"));
  TILLER_TRY_ASSIGN(Vector<Candidate> candidates, candidates_of(module));
  const auto usable = [&](const Candidate& code) { return fits_gpu(code, device) && fits_driver(code, device); };
  if (std::none_of(candidates.begin(), candidates.end(), usable)) return fail(nothing_fits(candidates, device));

  std::sort(candidates.begin(), candidates.end(),
            [](const Candidate& a, const Candidate& b) { return rank(a) < rank(b); });
  Vector<const ImageInfo*> images;
  for (const Candidate& code : candidates) {
    const bool listed = std::find(images.begin(), images.end(), code.image) != images.end();
    if (usable(code) && !listed) TILLER_TRY(images.push(code.image));
  }
  return images;
}

}  // namespace tiller::detail
