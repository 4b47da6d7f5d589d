find_package(nlohmann_json REQUIRED)

tiller_add_test(tiller_cli_test
  SOURCES command.cpp run_test.cpp tools_test.cpp values_test.cpp
  LIBRARIES tiller::tiller nlohmann_json::nlohmann_json)
add_dependencies(tiller_cli_test tiller_cli)
