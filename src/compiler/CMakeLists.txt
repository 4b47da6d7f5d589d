if(NOT TILLER_WITH_COMPILER)
  target_sources(tiller PRIVATE left_out.cpp)
  return()
endif()

# The headers that compile() supplies are built into the library, each as a string named after its file.
set(headers
  "${PROJECT_SOURCE_DIR}/include/tiller/device.cuh"
  source/headers/cub.cuh
  source/headers/float.h
  source/headers/math.h
  source/headers/probe.cuh
  source/headers/stddef.h
  source/headers/stdint.h
  source/headers/stdlib.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
foreach(header IN LISTS headers)
  cmake_path(GET header STEM stem)
  file(READ "${header}" "${stem}_text")
endforeach()
configure_file(source/supplied_headers.cpp.in supplied_headers.cpp @ONLY)

target_sources(tiller PRIVATE
  build.cpp
  cache.cpp
  compile.cpp
  diagnostics/hints.cpp
  diagnostics/log.cpp
  diagnostics/ptx_lines.cpp
  diagnostics/reporter.cpp
  nvrtc/command_line.cpp
  nvrtc/isolation.cpp
  nvrtc/program.cpp
  nvrtc/targets.cpp
  probe.cpp
  source/scanner.cpp
  source/sources.cpp
  source/toolkit.cpp
  "${CMAKE_CURRENT_BINARY_DIR}/supplied_headers.cpp")
tiller_hot_sources(tiller source/scanner.cpp)
