tiller_add_test(compiler_test
  SOURCES kernels_test.cpp support.cpp
  LIBRARIES tiller::testing tiller_cuda_headers)
