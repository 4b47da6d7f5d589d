tiller_add_test(tiller_core_test
  SOURCES call_test.cpp diagnostic_test.cpp error_bytes_test.cpp error_test.cpp format_test.cpp macro_matrix_test.cpp
    memory_test.cpp result_test.cpp status_test.cpp
  LIBRARIES tiller::testing tiller_cuda_headers)
set_property(SOURCE status_test.cpp PROPERTY COMPILE_DEFINITIONS "TILLER_CUDA_INCLUDE_DIR=\"${TILLER_CUDA_INCLUDE_DIR}\"")

add_executable(tiller_unwrap unwrap.cpp)
tiller_warnings(tiller_unwrap)
target_compile_options(tiller_unwrap PRIVATE -O2 -DNDEBUG -fno-exceptions)
target_link_libraries(tiller_unwrap PRIVATE tiller::tiller)
add_test(NAME Result.ValueOnAFailureStopsWithoutExceptions COMMAND tiller_unwrap)

set(name Libraries.ImportNothingThatThrowsExitsOrAllocatesInfallibly)
if(CMAKE_BUILD_TYPE STREQUAL "Debug" OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  tiller_skip_test(${name} "only an optimised build with no sanitizer drops the standard library's unreachable throws")
else()
  add_test(NAME ${name}
    COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}"
      "-DLIBRARIES=$<TARGET_FILE:tiller>,$<TARGET_FILE:tiller_testing>,$<TARGET_FILE:tiller_c_static>,$<TARGET_FILE:tiller_c>"
      -P "${CMAKE_CURRENT_SOURCE_DIR}/imports.cmake")
endif()

find_package(tl-expected REQUIRED)
get_target_property(expected_include tl::expected INTERFACE_INCLUDE_DIRECTORIES)
list(TRANSFORM expected_include PREPEND -I)
set(compile "${CMAKE_CXX_COMPILER}" -Wall -Wextra -Werror "-I${PROJECT_SOURCE_DIR}/include" ${expected_include})

add_test(NAME Result.CannotBeDroppedByAccident COMMAND ${compile} -std=c++17 -fsyntax-only "${CMAKE_CURRENT_SOURCE_DIR}/dropped_result.cpp")
set_tests_properties(Result.CannotBeDroppedByAccident PROPERTIES PASS_REGULAR_EXPRESSION "error: ignoring return")
add_test(NAME Result.CanBeDroppedOnPurpose COMMAND ${compile} -std=c++17 -fsyntax-only -DIGNORE "${CMAKE_CURRENT_SOURCE_DIR}/dropped_result.cpp")

add_executable(tiller_std_expected std_expected.cpp)
tiller_warnings(tiller_std_expected)
# The spelling that clang-tidy 14 knows too.
set_property(SOURCE std_expected.cpp PROPERTY COMPILE_OPTIONS -std=c++2b)
target_link_libraries(tiller_std_expected PRIVATE tiller::tiller)
add_test(NAME Convert.GivesAStdExpected COMMAND tiller_std_expected)
set_tests_properties(Convert.GivesAStdExpected PROPERTIES SKIP_RETURN_CODE 77)

foreach(mistake IN ITEMS POINTER VECTOR RESULT LIST CONSTANT STATUS)
  add_test(NAME Mistakes.GiveOneReadableError/${mistake}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/one_error.sh" ${compile} -std=c++20 -fsyntax-only -DWRONG_${mistake}
      "${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp")
  set_tests_properties(Mistakes.GiveOneReadableError/${mistake} PROPERTIES LABELS build)
endforeach()
