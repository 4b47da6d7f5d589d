tiller_add_test(stress_test SOURCES flat_memory_test.cpp mixed_test.cpp threads_test.cpp LIBRARIES tiller_test_scenarios)
target_compile_options(stress_test PRIVATE -Wno-missing-field-initializers)  # C options leave most fields zero.
