#include "gpu/device/resource.hpp"

#include <atomic>

#include "core/mutex.hpp"
#include "runtime/driver.hpp"

namespace tiller::detail {
namespace {

// Callbacks touch only this list, so they never need a lock that a thread inside the driver might hold.
constinit std::atomic<Resource*> waiting = nullptr;

constinit Mutex gate;
constinit Condition teardown_ended;
constinit size_t captures = 0;
constinit size_t teardowns = 0;

void make_wait(Resource* resource) {
  resource->next_waiting = waiting.load();
  while (!waiting.compare_exchange_weak(resource->next_waiting, resource)) {
  }
}

bool begin_teardown() {
  const Lock lock(gate);
  if (captures > 0) return false;
  ++teardowns;
  return true;
}

void end_teardown() {
  const Lock lock(gate);
  if (--teardowns == 0) teardown_ended.notify_all();
}

// The process is exiting, or the failure is one that every other call reports too.
bool is_old_news(const Error& error) {
  if (error.is(Code::kDeviceLost)) return true;
  return error.domain() == "driver" &&
         (error.native() == CUDA_ERROR_DEINITIALIZED || error.native() == CUDA_ERROR_CONTEXT_IS_DESTROYED);
}

Result<void> destroy_or_wait(Resource* resource, Site site) {
  Result<void> result;
  if (!in_forked_child) {
    const bool gated = !resource->ends_capture;
    if (in_host_callback || (gated && !begin_teardown())) {
      make_wait(resource);
      return {};
    }
    result = resource->give_back(*resource, site);
    if (gated) end_teardown();
    if (means_not_now(result) || (!result && resource->needs_idle_device && !is_old_news(result.error()))) {
      make_wait(resource);
      return {};
    }
  }
  if (!result && site.file == kDestructorName && !is_old_news(result.error()))
    resource->handlers->report(result.error());
  resource->free_host(resource);
  return site.file == kDestructorName ? Result<void>() : result;
}

// Takes the chance to destroy what has been waiting, unless it would only have to wait again.
void retire_waiting_if_open() {
  if (waiting.load(std::memory_order_relaxed) == nullptr || in_host_callback || in_forked_child) return;
  {
    const Lock lock(gate);
    if (captures > 0) return;
  }
  retire_waiting();
}

}  // namespace

bool means_not_now(const Result<void>& result) {
  if (result || result.error().domain() != "driver") return false;
  const int32_t native = result.error().native();
  return native == CUDA_ERROR_NOT_PERMITTED || native == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED ||
         native == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
}

void retire_waiting() {
  if (waiting.load(std::memory_order_relaxed) == nullptr || in_host_callback) return;
  for (Resource* resource = waiting.exchange(nullptr); resource != nullptr;) {
    ignore(destroy_or_wait(std::exchange(resource, resource->next_waiting), kInDestructor));
  }
}

void retire(Object* resource) {
  ignore(destroy_or_wait(static_cast<Resource*>(resource), kInDestructor));
  retire_waiting_if_open();
}

Result<void> close_resource(Resource* resource, Site site) {
  const bool last = resource != nullptr && resource->references.fetch_sub(1, std::memory_order_acq_rel) == 1;
  Result<void> result = last ? destroy_or_wait(resource, site) : Result<void>();
  retire_waiting_if_open();
  return result;
}

void capture_begins() {
  const Lock lock(gate);
  ++captures;
  while (teardowns > 0) teardown_ended.wait(gate);
}

void capture_ends() {
  const Lock lock(gate);
  --captures;
}

}  // namespace tiller::detail
