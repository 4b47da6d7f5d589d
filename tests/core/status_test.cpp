#include <fstream>
#include <regex>

#include "support/paths.hpp"
#include "support/testing.hpp"
#include "tiller/detail/library_status.hpp"
#include "tiller/driver.hpp"
#include "tiller/explain.hpp"
#include "tiller/nvrtc.hpp"

namespace tiller::test {
namespace {

std::vector<StatusInfo> lookup(std::string_view text) {
  std::vector<StatusInfo> matches(4);
  matches.resize(explain(text, matches));
  return matches;
}

// Every `NAME = NUMBER` in one of the toolkit's headers whose name starts with `prefix`.
std::map<std::string, int> enumerators(const std::string& header, const std::string& prefix) {
  std::map<std::string, int> found;
  std::ifstream file(TILLER_CUDA_INCLUDE_DIR "/" + header);
  const std::regex enumerator("^[^*/]*?\\b(" + prefix + "\\w+) *= *(0x[0-9A-Fa-f]+|\\d+)");
  std::smatch match;
  for (std::string line; std::getline(file, line);) {
    if (line.find(prefix) != std::string::npos && std::regex_search(line, match, enumerator)) {
      found[match[1]] = std::stoi(match[2], nullptr, 0);
    }
  }
  return found;
}

TEST(Status, EveryCodeInTheHeadersHasItsNameWithNoDriver) {
  for (const auto& [header, prefix, domain] : {std::tuple("cuda.h", "CUDA_ERROR_", "driver"),
                                               {"driver_types.h", "cudaError", "runtime"},
                                               {"nvrtc.h", "NVRTC_ERROR_", "nvrtc"}}) {
    const auto all = enumerators(header, prefix);
    if (all.empty()) GTEST_SKIP() << "the toolkit that this was built with is not on this machine";
    EXPECT_GT(all.size(), 10);
    for (const auto& [name, value] : all) {
      const auto matches = lookup(name);
      ASSERT_EQ(matches.size(), 1) << name;
      EXPECT_EQ(matches[0].native, value) << name;
      EXPECT_STREQ(matches[0].domain, domain);
      EXPECT_LT(matches[0].code, Code::kSuccess) << name;
    }
  }
}

TEST(Status, OtherLibrariesNamesMatchTheirHeaders) {
  using Namer = const char* (*)(int32_t);
  size_t compared = 0;
  for (const auto& [header, prefix, namer] :
       {std::tuple<const char*, const char*, Namer>("cufft.h", "CUFFT_", detail::cufft_name),
        {"cublas_api.h", "CUBLAS_STATUS_", detail::cublas_name},
        {"cusparse.h", "CUSPARSE_STATUS_", detail::cusparse_name},
        {"curand.h", "CURAND_STATUS_", detail::curand_name},
        {"cusolver_common.h", "CUSOLVER_STATUS_", detail::cusolver_name},
        {"nccl.h", "ncclInvalid", detail::nccl_name}}) {
    for (const auto& [name, value] : enumerators(header, prefix)) {
      // cufft.h has other enums with the same prefix.
      if (std::regex_search(name, std::regex("CUFFT_(.2.$|COMPAT|WORKAREA|PLAN_)"))) continue;
      EXPECT_STREQ(namer(value), name.c_str());
      ++compared;
    }
  }
  if (compared == 0) GTEST_SKIP() << "none of NVIDIA's other libraries is installed";
}

TEST(Status, OtherLibrariesStatusesAreClassedByName) {
  EXPECT_EQ(detail::code_from_name("CUBLAS_STATUS_NOT_INITIALIZED"), Code::kUnavailable);
  EXPECT_EQ(detail::code_from_name("CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"), Code::kOutOfMemory);
  EXPECT_EQ(detail::code_from_name("CUDNN_STATUS_NOT_SUPPORTED_INVALID_DYNAMIC_SHAPE"), Code::kNotSupported);
  EXPECT_EQ(detail::code_from_name("CUFFT_INVALID_SIZE"), Code::kInvalidArgument);
  EXPECT_EQ(detail::code_from_name(nullptr), Code::kUnknown);
}

TEST(Status, TheThirteenStickyCodesAndNoOthersLoseTheDevice) {
  std::vector<int> lost;
  for (int native = 0; native < 1024; ++native) {
    if (detail::cuda_code(native) != Code::kDeviceLost) continue;
    lost.push_back(native);
    EXPECT_THAT(to_string(check(static_cast<CUresult>(native)).error()), HasSubstr("restart the process"));
    EXPECT_THAT(detail::describe_runtime(native).hint, HasSubstr("restart the process"));
  }
  EXPECT_THAT(lost, ElementsAre(226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911));
}

TEST(Status, AMissingStubOrOldDriverIsUnavailableInEveryDomain) {
  for (const char* name :
       {"CUDA_ERROR_STUB_LIBRARY", "CUDA_ERROR_NO_DEVICE", "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "cudaErrorStubLibrary",
        "cudaErrorInsufficientDriver", "cudaErrorNoDevice", "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE"}) {
    EXPECT_EQ(lookup(name).at(0).code, Code::kUnavailable) << name;
    EXPECT_NE(lookup(name).at(0).hint, nullptr) << name;
  }
}

TEST(Status, TheSameNumberInTwoDomainsIsNotTheSameStatus) {
  const Error error = check(CUDA_ERROR_OUT_OF_MEMORY).error();
  EXPECT_TRUE(error.is(CUDA_ERROR_OUT_OF_MEMORY));
  EXPECT_FALSE(error.is(NVRTC_ERROR_PROGRAM_CREATION_FAILURE));
  EXPECT_EQ(error.native(), NVRTC_ERROR_PROGRAM_CREATION_FAILURE);
}

TEST(Explain, FindsANumberInEveryDomainThatHasIt) {
  std::vector<std::string> names;
  for (const StatusInfo& match : lookup("1")) names.emplace_back(match.name);
  EXPECT_THAT(names, ElementsAre("TI_ERROR_INCOMPLETE", "CUDA_ERROR_INVALID_VALUE", "cudaErrorInvalidValue",
                                 "NVRTC_ERROR_OUT_OF_MEMORY"));
  EXPECT_STREQ(lookup("-103").at(0).name, "TI_ERROR_DEVICE_LOST");
  EXPECT_EQ(lookup("cuda_error_assert").at(0).native, 710);
  EXPECT_EQ(explain("1", {}), 4);
}

TEST(Explain, FindsNothingForWhatIsNotAStatus) {
  for (const char* text : {"", "12345", "7x", "CUDA_ERROR", "99999999999999999999"})
    EXPECT_EQ(explain(text, {}), 0) << text;
}

}  // namespace
}  // namespace tiller::test
