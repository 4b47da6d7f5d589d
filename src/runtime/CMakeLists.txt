target_sources(tiller PRIVATE
  driver.cpp
  entry_point.cpp
  library.cpp
  native_call.cpp
  nvrtc.cpp
  runtime.cpp)

# The last place in which NVRTC is looked for, so that a toolkit in an odd folder works where Tiller was built.
set_property(SOURCE nvrtc.cpp TARGET_DIRECTORY tiller
  PROPERTY COMPILE_DEFINITIONS "TILLER_BUILD_TOOLKIT=\"${TILLER_CUDA_ROOT}\"")
