// An Error as bytes and back, for a worker's reply or a crash log. Compiles as C++17.
//
//   std::vector<char> bytes(tiller::error_to_bytes(error, nullptr, 0));
//   tiller::error_to_bytes(error, bytes.data(), bytes.size());
//   ...
//   TILLER_TRY_ASSIGN(const tiller::Error theirs, tiller::error_from_bytes(bytes.data(), bytes.size()));
//
// The copy prints and answers as the Error did, in a process that need not link the library whose status it holds. Its
// sites and its status's text are not static: they live as long as it does. Later releases read these bytes.
#pragma once

#include <cstddef>

#include "tiller/result.hpp"

namespace tiller {

// Gives the size that the bytes take, and writes them only if all fit. Allocates nothing.
size_t error_to_bytes(const Error& error, void* bytes, size_t capacity);

// The value is the Error that was saved. Fails with kCorruptedData for bytes that are damaged, cut short or followed by
// others; kNotSupported for a newer format; kArgumentNull; and kOutOfMemory, in place of giving only a part.
[[nodiscard]] Result<Error> error_from_bytes(const void* bytes, size_t size, Site site = Site::here());

}  // namespace tiller
