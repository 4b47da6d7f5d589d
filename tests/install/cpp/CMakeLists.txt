cmake_minimum_required(VERSION 3.22)
project(cpp_consumer CXX)

find_package(tiller REQUIRED)
add_compile_options(-Wall -Wextra -Werror)

# It names no standard, and gets C++20.
add_executable(first_example first_example.cpp)
target_compile_options(first_example PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(first_example PRIVATE tiller::tiller)

add_executable(cpp17 cpp17.cpp)
set_target_properties(cpp17 PROPERTIES CXX_STANDARD 17)
target_link_libraries(cpp17 PRIVATE tiller::tiller)

add_executable(embedded embedded.cpp)
target_link_libraries(embedded PRIVATE tiller::testing)
tiller_add_module(kernels SOURCE ../c/answer.cu INCLUDE_DIRECTORIES ../c/include DEFINES EXTRA=0 KERNELS answer
  DRIVER_VERSION 99.0 OPTIONS --std 20 OUTPUT "my modules/kernels.tim" EMBED embedded)
