// Which of a module's images a device can run.
#pragma once

#include "core/vector.hpp"
#include "tiller/module.hpp"

namespace tiller::detail {

// The images that the device and its driver can run, best first: cubins, fatbins and then PTX, each from the nearest
// architecture down. Try them in order, since the driver may still have no binary for the GPU. With none, fails with
// kIncompatibleModule, and says what the module has and what the device needs.
[[nodiscard]] Result<Vector<const ImageInfo*>> usable_images(const Module& module, Target device);

}  // namespace tiller::detail
