tiller_add_benchmark(module_bench SOURCES open_bench.cpp LIBRARIES tiller::tiller)
target_include_directories(module_bench PRIVATE "${PROJECT_SOURCE_DIR}/src")
