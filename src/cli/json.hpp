// What --json prints. It is always valid: bytes that are not UTF-8 become U+FFFD.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tiller/diagnostic.hpp"
#include "tiller/module.hpp"

namespace tiller::cli {

// A Diagnostic lives only during its handler's call, so each is written at once, and later given to check_json.
std::string diagnostic_json(const Diagnostic& diagnostic);

std::string check_json(std::string_view path, const Result<Module>& module, bool cached,
                       const std::vector<std::string>& diagnostics);

std::string inspect_json(std::string_view path, const Module& module);

// "cubin", "ptx" or "fatbin".
const char* image_kind_name(ImageKind kind);

}  // namespace tiller::cli
