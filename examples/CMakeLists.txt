# tiller_add_example(NAME SOURCES file... [LIBRARIES target...]) builds the target and program example_NAME as a user's
# program would be built, and runs it as a test. It links tiller::tiller unless LIBRARIES are given.
function(tiller_add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  if(NOT arg_LIBRARIES)
    set(arg_LIBRARIES tiller::tiller)
  endif()
  set(target example_${name})
  add_executable(${target} ${arg_SOURCES})
  tiller_warnings(${target})
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>")
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  add_dependencies(${target} tiller_emulator)

  add_test(NAME ${target} COMMAND ${target})
  set_tests_properties(${target} PROPERTIES TIMEOUT 300 ENVIRONMENT "TILLER_CACHE_DIR=${PROJECT_BINARY_DIR}/cache")
endfunction()

tiller_add_example(demo SOURCES demo.cpp)
foreach(name 01_first_kernel 02_handling_errors 03_checked_service 04_control_loop 05_diagnostics 06_capture)
  tiller_add_example(${name} SOURCES ${name}.cpp)
endforeach()
tiller_add_example(07_hello_c SOURCES 07_hello_c.c LIBRARIES tiller::c)
add_subdirectory(08_heat_c)
