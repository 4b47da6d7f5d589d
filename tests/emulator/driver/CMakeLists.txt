tiller_add_test(emulator_driver_test
  SOURCES fixtures.cpp capture_test.cpp context_test.cpp emulator_test.cpp memory_test.cpp module_test.cpp
          stream_test.cpp
  LIBRARIES tiller_emulator_test_support ${CMAKE_DL_LIBS} "${TILLER_NVRTC_LIBRARY}")
target_compile_definitions(emulator_driver_test PRIVATE TILLER_CUDA_INCLUDE_DIR="${TILLER_CUDA_INCLUDE_DIR}")
add_dependencies(emulator_driver_test tiller_emulator_libcuda)
