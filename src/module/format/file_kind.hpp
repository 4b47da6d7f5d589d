// Tells what some bytes are by how they begin, so that a mix-up can be named.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "tiller/error.hpp"

namespace tiller::detail {

enum class FileKind { kEmpty, kModule, kCubin, kFatbin, kPtx, kSource, kHostObject, kLfsPointer, kOther };

FileKind kind_of(std::span<const std::byte> bytes);

// kCorruptedData: "this is PTX, not WANTED", with what to do.
Error mistaken(FileKind kind, std::string_view wanted);

}  // namespace tiller::detail
