# This is a project of its own too, which builds against an install.
cmake_minimum_required(VERSION 3.22)
project(blur CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(tiller REQUIRED)
endif()

add_executable(example_12_blur main.cpp)
target_compile_options(example_12_blur PRIVATE -O2 -fno-exceptions)
target_link_libraries(example_12_blur PRIVATE tiller::tiller)
