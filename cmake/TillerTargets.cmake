# Settings that Tiller's own targets share. None of them reaches a program that links Tiller.

# The build tree is laid out like an install, so that programs find their libraries and data the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)

function(tiller_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow $<$<COMPILE_LANGUAGE:C>:-pedantic> $<$<BOOL:${TILLER_WERROR}>:-Werror>)
endfunction()

# For code that ships as a library: no exceptions, no RTTI, nothing exported by accident.
function(tiller_library target)
  tiller_warnings(${target})
  target_compile_options(${target} PRIVATE
    -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections -Wconversion -Wno-sign-conversion -Wformat=2)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# For the libraries that end up in users' programs. They hold no guard for local statics, no assertion from inside
# tl::expected and no build path. Most of their code handles failures, so they are optimised for size.
function(tiller_embeddable_library target)
  tiller_library(${target})
  target_compile_definitions(${target} PRIVATE NDEBUG)
  target_compile_options(${target} PRIVATE
    -fno-threadsafe-statics "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=" $<$<CONFIG:Release,RelWithDebInfo>:-Os>)
endfunction()

# The sources of such a library in which time is spent.
function(tiller_hot_sources target)
  set_property(SOURCE ${ARGN} TARGET_DIRECTORY ${target}
    APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release,RelWithDebInfo>:-O2>)
endfunction()

# In a unity build, each folder below this one is a unit, with its own folders. File-local names must differ within it.
function(tiller_unity_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    string(REPLACE "${CMAKE_CURRENT_BINARY_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}" path "${source}")
    cmake_path(RELATIVE_PATH path)
    string(REPLACE "../" "_" path "${path}")
    cmake_path(GET path PARENT_PATH folder)
    string(REGEX REPLACE "/.*" "" folder "${folder}")
    string(MAKE_C_IDENTIFIER "unit_${folder}" group)
    set_property(SOURCE "${source}" PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()
