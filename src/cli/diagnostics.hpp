// Shows diagnostics as a compiler does.
//
//   scale.cu:3:10: error: identifier "factr" is undefined
//       3 |   x[i] *= factr;
//         |           ^
#pragma once

#include "tiller/diagnostic.hpp"

namespace tiller::cli {

// A handler that writes to stderr.
bool show_diagnostic(const Diagnostic& diagnostic);

}  // namespace tiller::cli
