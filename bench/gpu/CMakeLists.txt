tiller_add_benchmark(gpu_bench SOURCES gpu_bench.cpp LIBRARIES tiller::tiller tiller_cuda_headers ${CMAKE_DL_LIBS})
