// Calls the driver that TILLER_DRIVER names: the emulator if it is unset or "emulator", or else that library.
//
//   use_device();
//   must(CU(cuMemAlloc)(&memory, 64));
//   EXPECT_EQ(CU(cuMemAlloc)(&memory, 0), CUDA_ERROR_INVALID_VALUE);
//
// Nothing here needs GoogleTest, so benchmarks use it too. A failure of the harness throws std::runtime_error.
#pragma once

#include <cuda.h>

#include <iosfwd>
#include <string>

// The driver's function of that name, in the ABI version that cuda.h selects.
#define CU(function) TILLER_TEST_FUNCTION(function)
#define TILLER_TEST_FUNCTION(symbol) reinterpret_cast<decltype(&(symbol))>(::tiller::test::driver_symbol(#symbol))

// Lets GoogleTest show a code by its name.
std::ostream& operator<<(std::ostream& out, CUresult result);

namespace tiller::test {

// Does not open the driver.
bool on_emulator();

// Opens the driver on first use. find_driver_symbol gives null for a missing symbol, where driver_symbol throws.
void* driver_symbol(const char* name);
void* find_driver_symbol(const char* name);

// Throws, with the code's name and the driver's log, unless the call succeeded.
void must(CUresult result, const char* file = __builtin_FILE(), int line = __builtin_LINE());

// Initialises the driver and makes the device's primary context current on this thread, retained for good.
CUcontext use_device(int ordinal = 0);

int device_attribute(CUdevice_attribute attribute, int ordinal = 0);

// What the driver has logged since the last call. Empty if the driver is older than 12.9.
std::string driver_log();

}  // namespace tiller::test
