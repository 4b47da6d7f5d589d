tiller_add_benchmark(emulator_bench SOURCES kernels_bench.cpp LIBRARIES tiller_emulator_test_support)
target_compile_options(emulator_bench PRIVATE -O2)  # The loops that the emulator is measured against.
