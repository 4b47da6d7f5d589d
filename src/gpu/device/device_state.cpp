// Opening and closing a device.

#include "gpu/device/device_state.hpp"

namespace tiller::detail {
namespace {

// Every open device in the process, newest first. The list does not keep them alive.
constinit Mutex open_mutex;
constinit DeviceState* newest_open = nullptr;

}  // namespace

// `after` is null, or a device that the caller keeps alive.
Ref<DeviceState> DeviceState::next_open(const DeviceState* after) {
  const Lock lock(open_mutex);
  for (DeviceState* device = after != nullptr ? after->next_open_ : newest_open; device != nullptr;
       device = device->next_open_) {
    if (auto alive = Ref<DeviceState>::share_if_alive(device)) return alive;
  }
  return {};
}

Result<Ref<DeviceState>> DeviceState::open(RuntimeState& runtime, int ordinal) {
  TILLER_TRY_ASSIGN(const Driver* driver, runtime.driver());
  for (auto known = next_open(nullptr); known; known = next_open(known.get())) {
    if (known->runtime.get() == &runtime && known->ordinal == ordinal && !known->was_reset()) return known;
  }

  int count = 0;
  TILLER_TRY(driver->cuDeviceGetCount(&count));
  TILLER_ENSURE(ordinal >= 0 && ordinal < count, Code::kArgumentOutOfRange,
                "there is no device {}: the driver has {}, numbered from 0", ordinal,
                Count{static_cast<uint64_t>(count), "device"});
  TILLER_TRY_ASSIGN(auto device, make_resource<DeviceState>(runtime.handlers(), runtime, *driver, ordinal));
  TILLER_TRY(device->start().map_error(during("opening device {}", ordinal)));

  // Two threads that race here each get a state of their own, which same_as() allows for.
  const Lock lock(open_mutex);
  device->next_open_ = std::exchange(newest_open, device.get());
  return device;
}

Result<void> DeviceState::settle_all(Site site) {
  Result<void> result;
  for (auto device = next_open(nullptr); device; device = next_open(device.get())) {
    Result<void> settled = device->after_backlog(site, [] { return Result<void>(); });
    if (means_not_now(settled)) return settled;
    result = first_failure(result, settled);
  }
  return result;
}

// Another Runtime's streams on this context may have been given this one's kernels and graphs.
Result<void> DeviceState::settle() {
  Result<void> result = backlog.settle(driver);
  for (auto other = next_open(nullptr); other && result; other = next_open(other.get())) {
    if (other.get() != this && same_as(*other)) result = other->backlog.settle(driver);
  }
  return result;
}

Result<void> DeviceState::start() {
  TILLER_TRY(driver.cuDeviceGet(&handle_, ordinal));
  TILLER_TRY(read_properties());
  CUcontext retained = nullptr;
  TILLER_TRY(driver.cuDevicePrimaryCtxRetain(&retained, handle_));
  context = retained;
  TILLER_TRY(driver.cuCtxGetId(context, &context_id_));
  skip_driver_log();
  int lowest = 0;
  return run({}, [&] { return driver.cuCtxGetStreamPriorityRange(&lowest, &properties.highest_stream_priority); });
}

Result<void> DeviceState::read_properties() {
  TILLER_TRY(driver.cuDeviceGetName(name_, sizeof name_ - 1, handle_));
  TILLER_TRY(driver.cuDeviceTotalMem(&properties.total_bytes, handle_));
  properties.name = name_;

  Result<void> result;
  const auto get = [&](CUdevice_attribute attribute) {
    int value = 0;
    if (result) result = driver.cuDeviceGetAttribute(&value, attribute, handle_);
    return value;
  };
#define GET(name) get(CU_DEVICE_ATTRIBUTE_##name)
  target.sm = 10 * GET(COMPUTE_CAPABILITY_MAJOR);
  target.sm += GET(COMPUTE_CAPABILITY_MINOR);
  target.driver_version = driver.version;
  properties.multiprocessors = GET(MULTIPROCESSOR_COUNT);
  properties.max_threads_per_block = GET(MAX_THREADS_PER_BLOCK);
  properties.max_block = {GET(MAX_BLOCK_DIM_X), GET(MAX_BLOCK_DIM_Y), GET(MAX_BLOCK_DIM_Z)};
  properties.max_grid = {GET(MAX_GRID_DIM_X), GET(MAX_GRID_DIM_Y), GET(MAX_GRID_DIM_Z)};
  properties.max_shared_bytes_per_block = static_cast<size_t>(GET(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  properties.integrated = GET(INTEGRATED) != 0;
  properties.mapped_memory = GET(CAN_MAP_HOST_MEMORY) != 0;
  properties.managed_memory = GET(MANAGED_MEMORY) != 0;
  properties.memory_pools = GET(MEMORY_POOLS_SUPPORTED) != 0;
  properties.cooperative_launch = GET(COOPERATIVE_LAUNCH) != 0;
  properties.cluster_launch = GET(CLUSTER_LAUNCH) != 0;
#undef GET
  return result;
}

bool DeviceState::was_reset() const {
  unsigned long long id = 0;
  const int32_t status = driver.cuCtxGetId.status(context, &id);
  return status == CUDA_ERROR_CONTEXT_IS_DESTROYED || (status == 0 && id != context_id_);
}

uint16_t DeviceState::next_tag() {
  static constinit std::atomic<uint64_t> opened = 0;
  const uint64_t number = ++opened;
  return number <= UINT16_MAX ? static_cast<uint16_t>(number) : 0;
}

DeviceState::Entry DeviceState::push() const {
  const int32_t status = driver.cuCtxPushCurrent.status(context);
  return {status == 0 ? Step::kPushed : Step::kPush, status};
}

Error DeviceState::not_entered(Entry entry) const {
  switch (entry.step) {
    case Step::kForbidden: return driver_forbidden();
    case Step::kGetId: return not_alive(entry.status);
    case Step::kGetCurrent: return driver.cuCtxGetCurrent.check(entry.status).error();
    default: return driver.cuCtxPushCurrent.check(entry.status).error();
  }
}

void DeviceState::leave() const {
  CUcontext popped = nullptr;
  const int32_t status = driver.cuCtxPopCurrent.status(&popped);
  if (__builtin_expect(status == 0 || status == CUDA_ERROR_DEINITIALIZED, 1)) return;
  handlers->report(driver.cuCtxPopCurrent.check(status).error().with(during("restoring the thread's context")));
}

Error DeviceState::foreign(const char* what, const DeviceState& other) const {
  if (other.ordinal != ordinal) {
    return make_error(Code::kInvalidArgument, "{} belongs to device {}, not to device {}", what, other.ordinal,
                      ordinal);
  }
  return make_error(Code::kInvalidArgument, "{} belongs to another driver, or is from before device {} was reset", what,
                    ordinal);
}

Result<void> DeviceState::dispose(Site site) {
  if (context == nullptr) return {};
  const auto free_lanes = [&] { return lanes.free_memory(driver); };
  Result<void> freed = context_id_ != 0 && !was_reset() ? after_backlog(site, free_lanes) : Result<void>();
  if (means_not_now(freed)) return freed;
  return first_failure(freed, at(site, [&] { return driver.cuDevicePrimaryCtxRelease(handle_); }));
}

DeviceState::~DeviceState() {
  if (in_forked_child)
    return;  // The lock may be held by a thread that was left behind, and the list is never read again.
  const Lock lock(open_mutex);
  DeviceState** link = &newest_open;
  while (*link != nullptr && *link != this) link = &(*link)->next_open_;
  if (*link != nullptr) *link = next_open_;
}

}  // namespace tiller::detail
