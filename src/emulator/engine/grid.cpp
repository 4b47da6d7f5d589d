#include "emulator/engine/grid.hpp"

#include <algorithm>
#include <cstring>
#include <thread>
#include <vector>

#include "emulator/engine/block.hpp"
#include "emulator/engine/text.hpp"

namespace tiller::emulator {
namespace {

constexpr uint64_t kMostResidentThreads = 16384;  // Unless the launch is cooperative.
constexpr uint64_t kMostResidentBlocks = 64;
constexpr uint64_t kWorkspaceBytes = 64;
constexpr std::chrono::microseconds kNap{20};

Storage spread(const std::vector<ParameterValue>& values, std::span<const std::byte> parameters) {
  Storage bank(values.size() * sizeof(PerLane<uint64_t>));
  std::byte* place = bank.data();
  for (const auto& [offset, type] : values) {
    uint64_t bits = 0;
    std::memcpy(&bits, &parameters[offset], type.bytes());
    bits = extend(bits, type.bits, type.is_signed());
    const size_t lane_bytes = type.bits == 64 ? 8 : 4;
    for (size_t lane = 0; lane < kWarpSize; ++lane) std::memcpy(place + lane * lane_bytes, &bits, lane_bytes);
    place += sizeof(PerLane<uint64_t>);
  }
  return bank;
}

}  // namespace

Dim3 coordinates(Dim3 size, uint64_t index) {
  if (index < size.x) return {static_cast<uint32_t>(index), 0, 0};
  const uint64_t row = index / size.x;
  return {static_cast<uint32_t>(index % size.x), static_cast<uint32_t>(row % size.y),
          static_cast<uint32_t>(row / size.y)};
}

std::string spell(Dim3 position) { return concat("(", position.x, ",", position.y, ",", position.z, ")"); }

Grid::Grid(const Kernel& kernel, const Launch& launch, Memory& memory)
    : kernel_(kernel),
      launch_(launch),
      memory_(memory),
      address_space_(kernel, launch, memory),
      parameter_bank_(spread(kernel.entry->parameter_values, launch.parameters)) {
  if (!launch.cooperative) return;
  if (const auto allocation = memory.allocate(kWorkspaceBytes)) workspace_ = allocation->base;
}

Grid::~Grid() {
  if (workspace_ != 0) memory_.free(workspace_);
}

std::optional<Fault> Grid::run() {
  const uint64_t total = launch_.grid.count();
  const uint64_t most_resident =
      launch_.cooperative ? total : std::min(kMostResidentBlocks, kMostResidentThreads / launch_.block.count());
  std::vector<std::unique_ptr<Block>> resident;
  uint64_t started = 0;
  const auto admit = [&] {
    resident.push_back(std::make_unique<Block>(*this));
    resident.back()->start(coordinates(launch_.grid, started++));
  };
  do {
    admit();
  } while (launch_.cooperative && started < total);

  while (!resident.empty()) {
    Block::Progress most = Block::Progress::kFinished;
    for (std::unique_ptr<Block>& block : resident) {
      if (launch_.cancel != nullptr && launch_.cancel->load(std::memory_order_relaxed)) {
        return Fault{FaultKind::kTimeout, concat("kernel ", demangle(kernel_.name), " was cancelled")};
      }
      address_space_.forget_freed_memory();
      const Block::Progress progress = block->run_round();
      if (fault_) return fault_;
      most = std::max(most, progress == Block::Progress::kFinished ? Block::Progress::kBusy : progress);
      if (progress != Block::Progress::kFinished) continue;
      if (started < total) {
        block->start(coordinates(launch_.grid, started++));
      } else {
        block.reset();
      }
    }
    std::erase(resident, nullptr);
    if (most == Block::Progress::kBusy) continue;
    if (started < total && resident.size() < most_resident) {
      admit();
    } else if (most == Block::Progress::kAsleep) {
      std::this_thread::sleep_for(kNap);
    }
  }
  return std::nullopt;
}

void Grid::fail(FaultKind kind, std::string_view what, std::string_view where) {
  if (!fault_) fault_ = Fault{kind, concat(what, "; in kernel ", demangle(kernel_.name), ", at ", where)};
}

}  // namespace tiller::emulator
