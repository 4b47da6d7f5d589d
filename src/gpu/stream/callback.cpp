// Host callbacks.

#include "gpu/stream/stream_state.hpp"

namespace tiller {

using namespace detail;

namespace {

struct Callback : Object {
  Callback(void (*to_call)(void*), void* data) : function(to_call), user_data(data) {}
  ~Callback() {
    if (delete_user_data != nullptr) delete_user_data(user_data);
  }

  void (*const function)(void*);
  void* const user_data;
  void (*delete_user_data)(void*) = nullptr;
};

// Unlike a host function, this is called after a fault too, so the closure is always freed.
void run_once(CUstream /*stream*/, CUresult status, void* data) {
  in_host_callback = true;
  auto* callback = static_cast<Callback*>(data);
  if (status == CUDA_SUCCESS) callback->function(callback->user_data);
  release(callback);
  in_host_callback = false;
}

// A graph may run it any number of times, and owns it.
void run_in_graph(void* data) {
  in_host_callback = true;
  const auto* callback = static_cast<const Callback*>(data);
  callback->function(callback->user_data);
  in_host_callback = false;
}

}  // namespace

Result<void> Stream::add_callback(void (*function)(void*), void* user_data, void (*delete_user_data)(void*),
                                  Site site) const {
  return on_device<StreamState>(*this, site, [&](StreamState& self) -> Result<void> {
    TILLER_ENSURE(function != nullptr, Code::kArgumentNull, "the callback is null");
    // Nothing would own a closure in another library's graph.
    if (self.capture == nullptr) TILLER_TRY(self.runs_at_once("add a callback"));
    TILLER_TRY_ASSIGN(auto callback, make<Callback>(function, user_data));
    TILLER_TRY(self.will_use(*callback));
    const Driver& driver = self.device->driver;
    Capture* capture = self.capture.load();
    // It may have run and gone by the time the driver returns, so the deleter is set first, and unset on failure.
    callback->delete_user_data = delete_user_data;
    Result<void> queued = capture != nullptr ? driver.cuLaunchHostFunc(self.native, run_in_graph, callback.get())
                                             : driver.cuStreamAddCallback(self.native, run_once, callback.get(), 0);
    if (!queued) {
      callback->delete_user_data = nullptr;
    } else if (capture != nullptr) {
      capture->has_callbacks = true;
    } else {
      callback.leak();
      self.has_callbacks = true;
    }
    return queued;
  });
}

}  // namespace tiller
