if(NOT TILLER_INSTALL)
  return()
endif()
find_package(PkgConfig REQUIRED)

add_test(NAME Install.WorksAfterThePrefixIsMoved
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test.sh" "${PROJECT_BINARY_DIR}" "${CMAKE_INSTALL_LIBDIR}" "${TILLER_CUDA_ROOT}")

# The consumers are built with the tools and flags that built the libraries.
set(environment
  "CMAKE=${CMAKE_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "PKG_CONFIG=${PKG_CONFIG_EXECUTABLE}"
  "CC=${CMAKE_C_COMPILER}" "CFLAGS=${CMAKE_C_FLAGS}" "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_FLAGS}"
  "LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}" "TL_EXPECTED_DIR=${tl-expected_DIR}")
set_tests_properties(Install.WorksAfterThePrefixIsMoved PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
