#include "gpu/device/lane.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "core/errors.hpp"

namespace tiller::detail {

Result<Label> Labels::intern(std::string_view text) {
  const Lock lock(mutex_);
  size_t index = 0;
  while (index < texts_.size() && texts_[index].view() != text) ++index;
  if (index == texts_.size()) {
    TILLER_TRY_ASSIGN(String copy, String::from(text));
    TILLER_TRY(texts_.push(std::move(copy)));
  }
  return static_cast<Label>(index);
}

std::string_view Labels::text(Label label) const {
  const Lock lock(mutex_);
  const auto index = static_cast<size_t>(label);
  return index < texts_.size() ? texts_[index].view() : "a kernel";
}

struct LanePool::Slab {
  static constexpr size_t kLanes = 32;

  Lane lanes[kLanes];
  CUdeviceptr claims = 0;
  void* records = nullptr;
  Slab* next = nullptr;
};

LanePool::~LanePool() {
  while (slabs_ != nullptr) deallocate(std::exchange(slabs_, slabs_->next), sizeof(Slab));
}

Result<void> LanePool::fill(const Driver& driver, Slab& slab) {
  CheckClaim claims[Slab::kLanes] = {};
  CUdeviceptr records_on_device = 0;
  TILLER_TRY(driver.cuMemAlloc(&slab.claims, sizeof claims));
  TILLER_TRY(driver.cuMemHostAlloc(&slab.records, Slab::kLanes * sizeof(CheckRecord), CU_MEMHOSTALLOC_DEVICEMAP));
  TILLER_TRY(driver.cuMemHostGetDevicePointer(&records_on_device, slab.records, 0));
  std::memset(slab.records, 0, Slab::kLanes * sizeof(CheckRecord));
  for (size_t i = 0; i < Slab::kLanes; ++i) {
    claims[i].record = reinterpret_cast<CheckRecord*>(records_on_device) + i;
    slab.lanes[i].claim = reinterpret_cast<CheckClaim*>(slab.claims) + i;
    slab.lanes[i].record = static_cast<CheckRecord*>(slab.records) + i;
  }

  // A stream of its own, since any other might be held up by someone's work.
  CUstream stream = nullptr;
  TILLER_TRY(driver.cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, 0));
  const Result<void> copied =
      driver.cuMemcpyAsync(slab.claims, reinterpret_cast<CUdeviceptr>(claims), sizeof claims, stream).and_then([&] {
        return driver.cuStreamSynchronize(stream);
      });
  return first_failure(copied, driver.cuStreamDestroy(stream));
}

Result<void> LanePool::empty(const Driver& driver, Slab& slab) {
  const Result<void> claims = slab.claims != 0 ? driver.cuMemFree(slab.claims) : Result<void>();
  return first_failure(claims, slab.records != nullptr ? driver.cuMemFreeHost(slab.records) : Result<void>());
}

Lane* LanePool::take_free() {
  for (Slab* slab = slabs_; slab != nullptr; slab = slab->next) {
    for (Lane& lane : slab->lanes) {
      if (!std::exchange(lane.taken, true)) return &lane;
    }
  }
  return nullptr;
}

Result<Lane*> LanePool::take(const Driver& driver) {
  {
    const Lock lock(mutex_);
    if (Lane* lane = take_free()) return lane;
  }
  void* block = allocate(sizeof(Slab));
  if (block == nullptr) return fail(out_of_host_memory());
  auto* slab = new (block) Slab;
  if (Result<void> filled = fill(driver, *slab); !filled) {
    ignore(empty(driver, *slab));
    deallocate(slab, sizeof(Slab));
    return fail(filled.error().with(during("setting aside memory for kernel checks")));
  }
  const Lock lock(mutex_);
  slab->next = std::exchange(slabs_, slab);
  return take_free();
}

void LanePool::put_back(Lane* lane) {
  const Lock lock(mutex_);
  lane->taken = false;  // Its launches stay listed, as suspects, until the next owner's first wait.
}

Result<void> LanePool::free_memory(const Driver& driver) {
  Result<void> result;
  for (Slab* slab = slabs_; slab != nullptr; slab = slab->next) result = first_failure(result, empty(driver, *slab));
  return result;
}

void LanePool::list_unfinished(Writer& out, const Labels& labels) const {
  const Lock lock(mutex_);
  for (const Slab* slab = slabs_; slab != nullptr; slab = slab->next) {
    for (const Lane& lane : slab->lanes) {
      const uint64_t count = lane.unfinished.load(std::memory_order_relaxed);
      const uint64_t forgotten = count - std::min<uint64_t>(count, Lane::kRemembered);
      if (forgotten > 0) out.print("\n({} earlier on the same stream)", forgotten);
      for (uint64_t i = forgotten; i < count; ++i) {
        const Lane::Launch& launch = lane.recent[i % Lane::kRemembered];
        const Site site{launch.file.load(), launch.line.load()};
        out.print("\n{}{}", labels.text(launch.label.load()), site.file != nullptr ? ", launched " : "");
        write_site(out, site);
      }
    }
  }
}

}  // namespace tiller::detail
