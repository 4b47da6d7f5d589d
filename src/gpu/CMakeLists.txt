find_path(TILLER_DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)
target_include_directories(tiller SYSTEM PRIVATE "${TILLER_DLPACK_INCLUDE_DIR}")

target_sources(tiller PRIVATE
  memory/allocation.cpp
  device/backlog.cpp
  launch/binder.cpp
  memory/buffer.cpp
  stream/callback.cpp
  stream/capture.cpp
  launch/checks.cpp
  memory/copy.cpp
  memory/copy_plan.cpp
  device/deadline.cpp
  device/device.cpp
  device/device_call.cpp
  device/device_state.cpp
  memory/dlpack.cpp
  stream/event.cpp
  device/faults.cpp
  graph/graph.cpp
  memory/interop.cpp
  launch/kernel.cpp
  device/lane.cpp
  launch/launch.cpp
  launch/loaded_module.cpp
  graph/module_graph.cpp
  launch/plain_launch.cpp
  device/resource.cpp
  launch/shape.cpp
  stream/stream.cpp
  memory/view.cpp)
tiller_hot_sources(tiller launch/binder.cpp launch/launch.cpp graph/module_graph.cpp launch/plain_launch.cpp launch/shape.cpp)
