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
  Ref<StreamProgress> stream;  // That counts it as pending. Empty in a graph.
};

// Unlike a host function, this is called after a fault too, so the closure is always freed.
void run_once(CUstream /*stream*/, CUresult status, void* data) {
  in_host_callback = true;
  auto* callback = static_cast<Callback*>(data);
  if (status == CUDA_SUCCESS) callback->function(callback->user_data);
  const Ref<StreamProgress> stream = callback->stream;
  release(callback);
  --stream->pending_callbacks;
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
    Capture* capture = self.recording();
    if (capture == nullptr) TILLER_TRY(self.require_uncaptured("add a callback"));
    TILLER_TRY_ASSIGN(auto callback, make<Callback>(function, user_data));
    const Driver& driver = self.context->driver;
    if (capture != nullptr) {
      TILLER_TRY(capture->keep(*callback));
      TILLER_TRY(driver.cuLaunchHostFunc(self.native, run_in_graph, callback.get()));
      capture->note_callback();
      callback->delete_user_data = delete_user_data;
      return {};
    }
    // It may have run and gone by the time the driver returns, so it is completed first, and undone on failure.
    callback->delete_user_data = delete_user_data;
    callback->stream = self.progress;
    ++self.progress->pending_callbacks;
    Result<void> queued = driver.cuStreamAddCallback(self.native, run_once, callback.get(), 0);
    if (queued) {
      callback.leak();
      self.queued();
    } else {
      callback->delete_user_data = nullptr;
      --self.progress->pending_callbacks;
    }
    return queued;
  });
}

}  // namespace tiller
