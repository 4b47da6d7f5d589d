# FlatBuffers changed the case of its package's name in release 23.
find_package(flatbuffers CONFIG REQUIRED NAMES flatbuffers FlatBuffers)
# Distributions ship xxHash without its CMake package.
find_path(TILLER_XXHASH_INCLUDE_DIR xxhash.h REQUIRED DOC "The folder that holds xxhash.h")

set(TILLER_FLATC flatbuffers::flatc CACHE STRING "flatc for the build machine, of the same release as the headers")
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
add_custom_command(
  OUTPUT "${generated}/module_generated.h"
  COMMAND "${TILLER_FLATC}" --cpp --no-prefix -o "${generated}" "${CMAKE_CURRENT_SOURCE_DIR}/module.fbs"
  DEPENDS module.fbs
  VERBATIM)
add_custom_target(tiller_schema DEPENDS "${generated}/module_generated.h")
add_dependencies(tiller tiller_schema)

# Only the headers of both are used, so programs that link Tiller need neither.
get_target_property(flatbuffers_include flatbuffers::flatbuffers INTERFACE_INCLUDE_DIRECTORIES)
target_include_directories(tiller SYSTEM PRIVATE "${generated}" "${flatbuffers_include}" "${TILLER_XXHASH_INCLUDE_DIR}")

target_sources(tiller PRIVATE
  cubin.cpp
  decode.cpp
  encode.cpp
  envelope.cpp
  fatbin.cpp
  file_kind.cpp
  graph_builder.cpp
  graph_rules.cpp
  hash.cpp
  image.cpp
  module.cpp
  plain_name.cpp
  ptx.cpp
  select.cpp
  signature.cpp
  target.cpp
  verify.cpp)
tiller_hot_sources(tiller decode.cpp hash.cpp verify.cpp)
