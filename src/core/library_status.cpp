#include "tiller/detail/library_status.hpp"

#include <cstring>

#include "core/status_tables.hpp"

namespace tiller::detail {
namespace {

// The numbers are part of each library's ABI, so no header is needed. A test compares them with the installed ones.
// clang-format off
#define ROW(value, name) {value, "CUBLAS_STATUS_" #name}
constexpr StatusName kCublas[] = {
    ROW(0, SUCCESS), ROW(1, NOT_INITIALIZED), ROW(3, ALLOC_FAILED), ROW(7, INVALID_VALUE), ROW(8, ARCH_MISMATCH),
    ROW(11, MAPPING_ERROR), ROW(13, EXECUTION_FAILED), ROW(14, INTERNAL_ERROR), ROW(15, NOT_SUPPORTED),
    ROW(16, LICENSE_ERROR)};
#undef ROW

#define ROW(value, name) {value, "CUSPARSE_STATUS_" #name}
constexpr StatusName kCusparse[] = {
    ROW(0, SUCCESS), ROW(1, NOT_INITIALIZED), ROW(2, ALLOC_FAILED), ROW(3, INVALID_VALUE), ROW(4, ARCH_MISMATCH),
    ROW(5, MAPPING_ERROR), ROW(6, EXECUTION_FAILED), ROW(7, INTERNAL_ERROR), ROW(8, MATRIX_TYPE_NOT_SUPPORTED),
    ROW(9, ZERO_PIVOT), ROW(10, NOT_SUPPORTED), ROW(11, INSUFFICIENT_RESOURCES)};
#undef ROW

#define ROW(value, name) {value, "CUFFT_" #name}
constexpr StatusName kCufft[] = {
    ROW(0, SUCCESS), ROW(1, INVALID_PLAN), ROW(2, ALLOC_FAILED), ROW(3, INVALID_TYPE), ROW(4, INVALID_VALUE),
    ROW(5, INTERNAL_ERROR), ROW(6, EXEC_FAILED), ROW(7, SETUP_FAILED), ROW(8, INVALID_SIZE), ROW(9, UNALIGNED_DATA),
    ROW(10, INCOMPLETE_PARAMETER_LIST), ROW(11, INVALID_DEVICE), ROW(12, PARSE_ERROR), ROW(13, NO_WORKSPACE),
    ROW(14, NOT_IMPLEMENTED), ROW(15, LICENSE_ERROR), ROW(16, NOT_SUPPORTED), ROW(17, MISSING_DEPENDENCY),
    ROW(18, NVRTC_FAILURE), ROW(19, NVJITLINK_FAILURE), ROW(20, NVSHMEM_FAILURE)};
#undef ROW

#define ROW(value, name) {value, "CURAND_STATUS_" #name}
constexpr StatusName kCurand[] = {
    ROW(0, SUCCESS), ROW(100, VERSION_MISMATCH), ROW(101, NOT_INITIALIZED), ROW(102, ALLOCATION_FAILED),
    ROW(103, TYPE_ERROR), ROW(104, OUT_OF_RANGE), ROW(105, LENGTH_NOT_MULTIPLE), ROW(106, DOUBLE_PRECISION_REQUIRED),
    ROW(201, LAUNCH_FAILURE), ROW(202, PREEXISTING_FAILURE), ROW(203, INITIALIZATION_FAILED), ROW(204, ARCH_MISMATCH),
    ROW(999, INTERNAL_ERROR)};
#undef ROW

#define ROW(value, name) {value, "CUSOLVER_STATUS_" #name}
constexpr StatusName kCusolver[] = {
    ROW(0, SUCCESS), ROW(1, NOT_INITIALIZED), ROW(2, ALLOC_FAILED), ROW(3, INVALID_VALUE), ROW(4, ARCH_MISMATCH),
    ROW(5, MAPPING_ERROR), ROW(6, EXECUTION_FAILED), ROW(7, INTERNAL_ERROR), ROW(8, MATRIX_TYPE_NOT_SUPPORTED),
    ROW(9, NOT_SUPPORTED), ROW(10, ZERO_PIVOT), ROW(11, INVALID_LICENSE), ROW(12, IRS_PARAMS_NOT_INITIALIZED),
    ROW(13, IRS_PARAMS_INVALID), ROW(14, IRS_PARAMS_INVALID_PREC), ROW(15, IRS_PARAMS_INVALID_REFINE),
    ROW(16, IRS_PARAMS_INVALID_MAXITER), ROW(20, IRS_INTERNAL_ERROR), ROW(21, IRS_NOT_SUPPORTED),
    ROW(22, IRS_OUT_OF_RANGE), ROW(23, IRS_NRHS_NOT_SUPPORTED_FOR_REFINE_GMRES), ROW(25, IRS_INFOS_NOT_INITIALIZED),
    ROW(26, IRS_INFOS_NOT_DESTROYED), ROW(30, IRS_MATRIX_SINGULAR), ROW(31, INVALID_WORKSPACE)};
#undef ROW

constexpr StatusName kNccl[] = {
    {0, "ncclSuccess"}, {1, "ncclUnhandledCudaError"}, {2, "ncclSystemError"}, {3, "ncclInternalError"},
    {4, "ncclInvalidArgument"}, {5, "ncclInvalidUsage"}, {6, "ncclRemoteError"}, {7, "ncclInProgress"}};
// clang-format on

struct Rule {
  const char* part_of_name;
  Code code;
  const char* hint;
};

constexpr const char* kNoStart = "the library could not start; with no driver or no GPU, this is what it says";
constexpr const char* kEarlier = "an earlier CUDA failure is the usual cause; check cudaDeviceSynchronize() to find it";

// The first that matches decides.
constexpr Rule kRules[] = {
    {"STATUS_NOT_INITIALIZED", Code::kUnavailable, kNoStart},
    {"INITIALIZATION_FAILED", Code::kUnavailable, kNoStart},
    {"SETUP_FAILED", Code::kUnavailable, kNoStart},
    {"INCOMPATIBLE_CUDA_DRIVER", Code::kUnavailable, "update the NVIDIA driver"},
    {"VERSION_MISMATCH", Code::kUnavailable, "the library's parts come from different releases; install it again"},
    {"LOADING_FAILED", Code::kUnavailable, nullptr},
    {"MISSING_DEPENDENCY", Code::kUnavailable, nullptr},
    {"ALLOC", Code::kOutOfMemory, "free device memory, or use a smaller problem or workspace"},
    {"NOT_SUPPORTED", Code::kNotSupported, nullptr},
    {"NOT_IMPLEMENTED", Code::kNotSupported, nullptr},
    {"ARCH_MISMATCH", Code::kNotSupported, "this release of the library has no code for this GPU"},
    {"PRECISION_REQUIRED", Code::kNotSupported, nullptr},
    {"LICENSE", Code::kUnknown, nullptr},
    {"OUT_OF_RANGE", Code::kArgumentOutOfRange, nullptr},
    {"NULL_POINTER", Code::kArgumentNull, nullptr},
    {"INVALID", Code::kInvalidArgument, nullptr},
    {"BAD_PARAM", Code::kInvalidArgument, nullptr},
    {"UNALIGNED", Code::kInvalidArgument, nullptr},
    {"TYPE_ERROR", Code::kInvalidArgument, nullptr},
    {"NOT_MULTIPLE", Code::kInvalidArgument, nullptr},
    {"InvalidArgument", Code::kInvalidArgument, nullptr},
    {"InvalidUsage", Code::kInvalidState, nullptr},
    {"InProgress", Code::kInvalidState, "this is not a failure: the operation has not finished yet"},
    {"EXEC", Code::kUnknown, kEarlier},
    {"PREEXISTING", Code::kUnknown, kEarlier},
    {"UnhandledCuda", Code::kUnknown, kEarlier},
};

Rule rule_for(const char* name) {
  for (const Rule& rule : kRules) {
    if (name != nullptr && std::strstr(name, rule.part_of_name) != nullptr) return rule;
  }
  return {"", Code::kUnknown, nullptr};
}

}  // namespace

const char* cublas_name(int32_t status) { return find_name(kCublas, status); }
const char* cusparse_name(int32_t status) { return find_name(kCusparse, status); }
const char* cufft_name(int32_t status) { return find_name(kCufft, status); }
const char* curand_name(int32_t status) { return find_name(kCurand, status); }
const char* cusolver_name(int32_t status) { return find_name(kCusolver, status); }
const char* nccl_name(int32_t status) { return find_name(kNccl, status); }

Code code_from_name(const char* name) { return rule_for(name).code; }
const char* hint_from_name(const char* name) { return rule_for(name).hint; }

}  // namespace tiller::detail
