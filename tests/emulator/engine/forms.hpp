// Every exactly specified form of PTX's arithmetic, and kernels that run them.
#pragma once

#include <string>
#include <vector>

namespace tiller::test {

struct Form {
  std::string instruction;         // "cvt.rzi.s32.f32"
  std::vector<std::string> types;  // Of the result, and then of the sources.
  std::string code;                // PTX, if it takes more than that one instruction.
};

// Those that need compute capability 9.0 are listed for an `architecture` of 90, and the others for 75.
std::vector<Form> forms_for(int architecture);

// A module whose kernel "formN" runs the Nth form. It takes five arrays of 64-bit words, the results and then the
// sources, and its blocks have 256 threads.
std::string ptx_for(const std::vector<Form>& forms, int architecture);

}  // namespace tiller::test
