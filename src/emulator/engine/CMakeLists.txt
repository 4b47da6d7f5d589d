# The PTX interpreter. It knows nothing of the driver's ABI: see memory.hpp, program.hpp and launch.hpp.
add_library(tiller_emulator_engine STATIC
  memory.cpp
  text.cpp)
tiller_library(tiller_emulator_engine)
target_link_libraries(tiller_emulator_engine PUBLIC Threads::Threads)
