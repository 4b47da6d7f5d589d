tiller_add_test(module_test
  SOURCES
    file_test.cpp
    graph_builder_test.cpp
    image_test.cpp
    samples.cpp
    select_test.cpp
    verify_test.cpp
  LIBRARIES tiller::testing)
