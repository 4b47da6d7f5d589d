// Inputs for tests of arithmetic: every pair of edge values, and then seeded random ones.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tiller::test {

constexpr unsigned kCases = 4096;

// The bits of one operand, in each of kCases cases. `type` is a PTX type such as "s32", or "count" for a shift or a bit
// position. The first two positions meet in every pair of edge values. The same on every machine.
const std::vector<uint64_t>& operand_values(const std::string& type, unsigned position);

// 1 for "pred", 32 for "count" and "f16x2".
unsigned width_of(const std::string& type);

// Makes all NaNs of a type alike, since their payloads are unspecified.
uint64_t without_nan_payload(uint64_t bits, const std::string& type);

}  // namespace tiller::test
