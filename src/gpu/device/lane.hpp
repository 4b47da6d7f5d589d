// A lane is what a stream or a graph needs in order to explain a failure later: a place for its kernels' failed checks,
// and a note of its latest launches. A device keeps a pool of them, since their memory is slow to allocate and to free.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/mutex.hpp"
#include "core/string.hpp"
#include "core/vector.hpp"
#include "runtime/driver.hpp"
#include "tiller/device.cuh"

namespace tiller::detail {

// Stands for a kernel's or a step's name, which a report may need after the kernel is gone.
enum class Label : uint32_t {};

class Labels {
 public:
  [[nodiscard]] Result<Label> intern(std::string_view text);
  std::string_view text(Label label) const;  // Lives as long as the table.

 private:
  mutable Mutex mutex_;
  Vector<String> texts_;
};

struct Lane {
  static constexpr size_t kRemembered = 8;

  // Written by the lane's owner, and read by whichever thread meets a fault.
  struct Launch {
    std::atomic<const char*> file = nullptr;
    std::atomic<uint32_t> line = 0;
    std::atomic<Label> label = {};
  };

  static uint64_t pack(Label label, Site site) { return uint64_t{static_cast<uint32_t>(label)} << 32 | site.line; }
  static Label label_of(uint64_t packed) { return static_cast<Label>(packed >> 32); }
  static Site site_of(const char* file, uint64_t packed) { return {file, static_cast<uint32_t>(packed)}; }

  [[gnu::always_inline]] void remember(Label label, Site site) {
    const uint64_t count = unfinished.load(std::memory_order_relaxed);
    Launch& launch = recent[count % kRemembered];
    launch.file.store(site.file, std::memory_order_relaxed);
    launch.line.store(site.line, std::memory_order_relaxed);
    launch.label.store(label, std::memory_order_relaxed);
    unfinished.store(count + 1, std::memory_order_relaxed);
  }

  Checks checks(Label label, Site site) const {
    return {claim, {reinterpret_cast<uintptr_t>(site.file), pack(label, site)}};
  }

  CheckClaim* claim = nullptr;  // A device address.
  CheckRecord* record = nullptr;
  std::atomic<bool> still_claimed = false;  // A failure was collected, and the claim has not been reopened.

  std::atomic<uint64_t> unfinished = 0;  // Launches since the last wait that succeeded.
  Launch recent[kRemembered];
  bool taken = false;
};

class LanePool {
 public:
  LanePool() = default;
  LanePool(const LanePool&) = delete;
  LanePool& operator=(const LanePool&) = delete;
  ~LanePool();

  // The device's context must be current.
  [[nodiscard]] Result<Lane*> take(const Driver& driver);
  void put_back(Lane* lane);
  [[nodiscard]] Result<void> free_memory(const Driver& driver);

  // Writes a line for each launch that is not known to have finished.
  void list_unfinished(Writer& out, const Labels& labels) const;

 private:
  struct Slab;

  Lane* take_free();
  static Result<void> fill(const Driver& driver, Slab& slab);
  static Result<void> empty(const Driver& driver, Slab& slab);

  mutable Mutex mutex_;
  Slab* slabs_ = nullptr;
};

}  // namespace tiller::detail
