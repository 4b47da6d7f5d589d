find_package(tl-expected REQUIRED)

add_library(tiller STATIC)
add_library(tiller::tiller ALIAS tiller)
tiller_library(tiller)
target_include_directories(tiller
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_include_directories(tiller SYSTEM PRIVATE "${TILLER_CUDA_INCLUDE_DIR}")
target_link_libraries(tiller PUBLIC tl::expected PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# No guard for local statics, no assertion inside tl::expected and no build path: all would end up in users' programs.
target_compile_options(tiller PRIVATE -fno-threadsafe-statics "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
target_compile_definitions(tiller PRIVATE NDEBUG)

add_subdirectory(core)
add_subdirectory(runtime)
add_subdirectory(module)
add_subdirectory(compiler)
add_subdirectory(gpu)
add_subdirectory(testing)
add_subdirectory(emulator)
add_subdirectory(cli)
