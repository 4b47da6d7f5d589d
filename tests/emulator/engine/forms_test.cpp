// Every exactly specified form of arithmetic, on the interpreter and on a GPU side by side.
#include "emulator/engine/forms.hpp"

#include <cstring>

#include "emulator/engine/launch.hpp"
#include "emulator/engine/values.hpp"
#include "emulator/support/testing.hpp"

namespace tiller::test {
namespace {

const std::vector<uint64_t>& source_of(const Form& form, unsigned position) {
  return operand_values(position + 1 < form.types.size() ? form.types[position + 1] : "pred", position);
}

class Forms : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    ASSERT_NE(loaded_.program, nullptr) << loaded_.log;
    for (uint64_t& array : arrays_) array = memory_.allocate(kBytes)->base;
  }

  std::vector<uint64_t> interpret(size_t number) {
    std::memset(reinterpret_cast<void*>(arrays_[0]), 0, kBytes);
    for (unsigned i = 0; i < 4; ++i)
      std::memcpy(reinterpret_cast<void*>(arrays_[i + 1]), source_of(forms_[number], i).data(), kBytes);
    emulator::Launch launch;
    launch.grid = {kCases / 256};
    launch.block = {256};
    launch.parameters = std::as_bytes(std::span(arrays_));
    if (const auto fault = emulator::run(loaded_.program->kernels()[number], launch, memory_))
      ADD_FAILURE() << fault->explanation;
    const auto* results = reinterpret_cast<const uint64_t*>(arrays_[0]);
    return {results, results + kCases};
  }

  static constexpr size_t kBytes = kCases * sizeof(uint64_t);
  std::vector<Form> forms_ = forms_for(GetParam());
  std::string ptx_ = ptx_for(forms_, GetParam());
  emulator::Memory memory_;
  emulator::LoadResult loaded_ = emulator::Program::load(ptx_, memory_);
  uint64_t arrays_[5] = {};
};

INSTANTIATE_TEST_SUITE_P(, Forms, testing::Values(75, 90), testing::PrintToStringParamName());

TEST_P(Forms, NoneIsRefusedOrFaultsOnAnyInput) {
  ASSERT_EQ(loaded_.program->kernels().size(), forms_.size());
  for (size_t number = 0; number < forms_.size(); ++number) interpret(number);
}

bool is_unspecified(const Form& form, unsigned i) {
  const bool divides = form.instruction.starts_with("div.") || form.instruction.starts_with("rem.");
  return divides && form.types[0][0] != 'f' && source_of(form, 1)[i] == 0;
}

TEST_P(Forms, EachGivesTheBitsThatAGpuGives) {
  if (on_emulator()) GTEST_SKIP() << "it needs a GPU to compare with";
  use_device();
  if (device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
          device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) <
      GetParam()) {
    GTEST_SKIP() << "this GPU is too old for these forms";
  }

  const Module module(Ptx{ptx_});
  for (size_t number = 0; number < forms_.size(); ++number) {
    const Form& form = forms_[number];
    const auto source = [&form](unsigned position) { return DeviceArray<uint64_t>(source_of(form, position)); };
    const DeviceArray<uint64_t> results(kCases);
    must(module.run("form" + std::to_string(number), {{kCases / 256}, {256}}, results, source(0), source(1), source(2),
                    source(3)));
    const std::vector<uint64_t> wanted = results.read(), got = interpret(number);
    for (unsigned i = 0; i < kCases; ++i) {
      if (got[i] == wanted[i] || is_unspecified(form, i)) continue;
      if (without_nan_payload(got[i], form.types[0]) == without_nan_payload(wanted[i], form.types[0])) continue;
      ADD_FAILURE() << std::hex << form.instruction << " gives " << got[i] << " here and " << wanted[i]
                    << " on the GPU, for " << source_of(form, 0)[i] << ", " << source_of(form, 1)[i] << ", "
                    << source_of(form, 2)[i];
      break;
    }
  }
}

}  // namespace
}  // namespace tiller::test
