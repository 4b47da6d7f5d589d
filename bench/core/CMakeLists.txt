tiller_add_benchmark(result_bench SOURCES result_bench.cpp LIBRARIES tiller::tiller tiller_cuda_headers)
target_compile_options(result_bench PRIVATE -O2)

find_package(absl QUIET)
if(absl_FOUND)
  target_link_libraries(result_bench PRIVATE absl::statusor)
  target_compile_definitions(result_bench PRIVATE TILLER_HAS_ABSEIL)
endif()

# The same program with and without Tiller, for their sizes.
add_executable(size_with_check size.cpp)
add_executable(size_without size.cpp)
target_compile_definitions(size_with_check PRIVATE WITH_TILLER)
foreach(program IN ITEMS size_with_check size_without)
  tiller_warnings(${program})
  target_link_libraries(${program} PRIVATE tiller::tiller tiller_cuda_headers)
  add_dependencies(benchmarks ${program})
endforeach()

add_executable(size_launch size_launch.c)
tiller_warnings(size_launch)
target_link_libraries(size_launch PRIVATE tiller::c_static)
target_link_options(size_launch PRIVATE "LINKER:--gc-sections")
add_dependencies(benchmarks size_launch)
