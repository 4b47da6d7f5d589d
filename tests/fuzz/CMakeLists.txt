# libFuzzer programs, which the `sanitize` preset builds and scripts/long-checks runs.

foreach(library IN ITEMS tiller tiller_c_objects tiller_emulator_engine)
  target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
# The tests run their kernels on this same engine, so it is spared a call for each comparison.
target_compile_options(tiller_emulator_engine PRIVATE -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth)

add_library(tiller_fuzz_entry OBJECT entry.cpp)
target_include_directories(tiller_fuzz_entry PUBLIC "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(tiller_fuzz_entry PUBLIC tiller::testing tiller_cuda_headers)
target_link_options(tiller_fuzz_entry INTERFACE -fsanitize=fuzzer)

add_custom_target(fuzzers)
foreach(name IN ITEMS c_calls emulator image log module npy source symbol)
  add_executable(fuzz_${name} ${name}.cpp)
  tiller_warnings(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE tiller_fuzz_entry)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

target_link_libraries(fuzz_emulator PRIVATE tiller_emulator_engine)

target_link_libraries(fuzz_c_calls PRIVATE tiller::c_static ${CMAKE_DL_LIBS})
target_include_directories(fuzz_c_calls SYSTEM PRIVATE "${TILLER_DLPACK_INCLUDE_DIR}")
target_compile_options(fuzz_c_calls PRIVATE -O0)
add_dependencies(fuzz_c_calls tiller_emulator)

set(cli "${PROJECT_SOURCE_DIR}/src/cli")
target_sources(fuzz_npy PRIVATE "${cli}/file.cpp" "${cli}/host_array.cpp" "${cli}/npy.cpp" "${cli}/number.cpp")
target_compile_options(fuzz_npy PRIVATE -fsanitize=fuzzer-no-link)

add_executable(fuzz_seeds seeds.cpp ../emulator/engine/forms.cpp ../emulator/engine/values.cpp ../module/samples.cpp)
tiller_warnings(fuzz_seeds)
target_compile_options(fuzz_seeds PRIVATE -O0)
target_include_directories(fuzz_seeds PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_seeds PRIVATE tiller::testing GTest::gmock)
add_dependencies(fuzzers fuzz_seeds)
