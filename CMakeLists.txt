cmake_minimum_required(VERSION 3.22)
project(tiller VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "CUDA for programs that may not throw and may not crash")

option(BUILD_TESTING "Build the tests, examples and benchmarks" ON)
option(TILLER_WERROR "Treat warnings in Tiller's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/TillerCuda.cmake)
include(cmake/TillerTargets.cmake)
find_package(Threads REQUIRED)

add_subdirectory(src)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
