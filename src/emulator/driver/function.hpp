// A kernel's attributes, and the limits that follow from them.
#pragma once

#include "emulator/driver/module.hpp"

namespace tiller::emulator::driver {

uint64_t max_block_threads(const Kernel& kernel);
uint64_t max_dynamic_shared_bytes(const Kernel& kernel, const FunctionSettings& chosen);

// How many such blocks a multiprocessor holds at once. 0 if one does not fit.
uint64_t resident_blocks(const Function& function, uint64_t threads, uint64_t dynamic_shared_bytes);

[[nodiscard]] CUresult get_function_attribute(int* value, CUfunction_attribute which, const Kernel& kernel,
                                              const FunctionSettings& chosen);
[[nodiscard]] CUresult set_function_attribute(int value, CUfunction_attribute which, const Kernel& kernel,
                                              FunctionSettings& chosen);
[[nodiscard]] CUresult get_parameter(const Kernel& kernel, size_t index, size_t* offset, size_t* size);

}  // namespace tiller::emulator::driver
