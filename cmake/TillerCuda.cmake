# Finds the CUDA Toolkit's headers, and NVRTC for the tests.
#
# CMake's FindCUDAToolkit wants nvcc, which Tiller does not need and a headers-only toolkit does not have.

set(tiller_cuda_roots
  ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda /opt/cuda ENV CONDA_PREFIX)
set(tiller_cuda_target "targets/${CMAKE_SYSTEM_PROCESSOR}-linux")

find_path(TILLER_CUDA_INCLUDE_DIR nvrtc.h
  HINTS ${tiller_cuda_roots}
  PATH_SUFFIXES include ${tiller_cuda_target}/include targets/sbsa-linux/include
  DOC "The folder that holds cuda.h, driver_types.h and nvrtc.h")

set(tiller_cuda_version "")
if(EXISTS "${TILLER_CUDA_INCLUDE_DIR}/cuda.h")
  file(STRINGS "${TILLER_CUDA_INCLUDE_DIR}/cuda.h" tiller_cuda_version REGEX "^#define CUDA_VERSION ")
  string(REGEX MATCH "[0-9]+" tiller_cuda_version "${tiller_cuda_version}")
endif()
if(NOT tiller_cuda_version GREATER_EQUAL 12000)
  unset(TILLER_CUDA_INCLUDE_DIR CACHE)  # So that the next run looks again.
  # scripts/setup.sh looks for this message's first words.
  message(FATAL_ERROR
    "Found no CUDA Toolkit of version 12.0 or later, with cuda.h and nvrtc.h. Pass -DCUDAToolkit_ROOT=DIR, or run "
    "scripts/demo, which can fetch one.")
endif()

cmake_path(GET TILLER_CUDA_INCLUDE_DIR PARENT_PATH TILLER_CUDA_ROOT)
find_library(TILLER_NVRTC_LIBRARY nvrtc HINTS "${TILLER_CUDA_ROOT}" PATH_SUFFIXES lib64 lib)

add_library(tiller_cuda_headers INTERFACE)
target_include_directories(tiller_cuda_headers SYSTEM INTERFACE "${TILLER_CUDA_INCLUDE_DIR}")
