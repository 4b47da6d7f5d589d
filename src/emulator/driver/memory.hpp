// The host's view of memory: which ranges it has allocated or registered, of what kind, and for which context.
#pragma once

#include <map>

#include "emulator/driver/context.hpp"

namespace tiller::emulator::driver {

// Kernels can reach a block for as long as anyone holds it. The host can while it is in blocks().
struct Block {
  enum class Kind : uint8_t { kDevice, kPool, kManaged, kVariable, kPinned, kRegistered };

  Block(Kind block_kind, std::shared_ptr<const Allocation> bytes, std::shared_ptr<Context> owner);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  [[nodiscard]] uint64_t base() const { return allocation->base; }
  [[nodiscard]] uint64_t size() const { return allocation->size; }
  [[nodiscard]] bool on_host() const { return kind == Kind::kPinned || kind == Kind::kRegistered; }

  Kind kind;
  std::shared_ptr<const Allocation> allocation;
  std::shared_ptr<Context> context;
  uint64_t id = next_id();
  unsigned flags = 0;           // Of host memory.
  CUmemoryPool pool = nullptr;  // Of stream-ordered memory.
  bool owned_by_graph = false;  // Allocated during a capture.
  bool synchronous_operations = false;
  bool managed = kind == Kind::kManaged;  // A __managed__ variable is too.
};

Memory& engine_memory();

// By base address.
const std::map<uint64_t, std::shared_ptr<Block>>& blocks();

// Each does nothing the second time.
void add_block(const std::shared_ptr<Block>& block);
void remove_block(const Block& block);

// The block that holds the address, or null.
std::shared_ptr<Block> block_at(uint64_t address);

// Whether the address lies in a block that was freed and whose addresses have not been reused.
bool was_freed(uint64_t address);

// A new block of at least one byte, not yet in blocks().
Found<Block> allocate_block(Block::Kind kind, size_t size, const std::shared_ptr<Context>& context);

// The block of device memory that starts at the address.
Found<Block> find_device_allocation(uint64_t address);

// All but stream-ordered memory, which outlives its context.
void free_memory_of(const Context& context);

}  // namespace tiller::emulator::driver
