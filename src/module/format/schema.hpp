// What flatc generates from module.fbs.
#pragma once

// FlatBuffers' inline functions differ between releases. Under a name of our own they cannot be merged with those of a
// program that links another.
#define flatbuffers tiller_flatbuffers
#include "module_generated.h"
#undef flatbuffers

namespace tiller::detail {
namespace flat = tiller_flatbuffers;
}  // namespace tiller::detail
