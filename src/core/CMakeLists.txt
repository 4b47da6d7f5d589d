include("${PROJECT_SOURCE_DIR}/cmake/TillerStatusNames.cmake")
tiller_status_rows(driver_rows cuda.h "CUDA_SUCCESS|CUDA_ERROR_[A-Z0-9_]+")
tiller_status_rows(runtime_rows driver_types.h "cudaSuccess|cudaError[A-Za-z0-9]+")
tiller_status_rows(nvrtc_rows nvrtc.h "NVRTC_SUCCESS|NVRTC_ERROR_[A-Z0-9_]+")
configure_file(status_names.cpp.in status_names.cpp @ONLY)

# It keeps an object file of its own, so that a test can see that nothing else calls abort.
set_property(SOURCE must.cpp TARGET_DIRECTORY tiller PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

target_sources(tiller PRIVATE
  allocator.cpp
  backtrace.cpp
  call.cpp
  code.cpp
  cuda_status.cpp
  diagnostic.cpp
  error.cpp
  error_bytes.cpp
  explain.cpp
  field.cpp
  file.cpp
  handlers.cpp
  library_status.cpp
  must.cpp
  object.cpp
  report.cpp
  saved_error.cpp
  string.cpp
  suggest.cpp
  writer.cpp
  "${CMAKE_CURRENT_BINARY_DIR}/status_names.cpp")

