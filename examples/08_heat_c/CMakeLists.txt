set(TILLER_HEAT_MODULE "" CACHE FILEPATH "The heat example's module from another build, for cross-compiling")

set(module "${TILLER_HEAT_MODULE}")
if(NOT module)
  set(module "${CMAKE_CURRENT_BINARY_DIR}/heat.tim")
  add_executable(heat_build_module build_module.c)
  tiller_warnings(heat_build_module)
  target_link_libraries(heat_build_module PRIVATE tiller::c)
  # The source's name is stored in the module. A relative one keeps the module the same in every checkout.
  add_custom_command(OUTPUT "${module}"
    COMMAND heat_build_module heat.cu "${module}"
    DEPENDS heat_build_module heat.cu
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)
endif()

tiller_add_example(08_heat_c SOURCES main.c LIBRARIES tiller::c m)
tiller_embed_module(example_08_heat_c NAME heat_module FILE "${module}")
