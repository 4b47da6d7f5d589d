#include <cstring>

#include "module/codec.hpp"
#include "module/schema.hpp"

namespace tiller::detail {
namespace {

// Each read() fills one view from one entry of a FlatBuffer that has passed the verifier.
class Decoder {
 public:
  Decoder(size_t file_size, Arena& arena) : unread_(file_size), arena_(arena) {}

  Result<void> read(const schema::Module* from, ModuleContents& to) {
    to.key = {from->key_low(), from->key_high()};
    TILLER_TRY(read(from->images(), to.images));
    TILLER_TRY(read(from->kernels(), to.kernels));
    TILLER_TRY(read(from->globals(), to.globals));
    TILLER_TRY(read(from->graphs(), to.graphs));
    return read(from->log(), to.log);
  }

 private:
  // Entries that shared their bytes would let a small file ask for any amount of memory and time.
  Result<void> consume(size_t bytes) {
    TILLER_ENSURE(bytes <= unread_, Code::kCorruptedData, "the module's entries overlap");
    unread_ -= bytes;
    return {};
  }

  Result<void> read(const flat::String* from, std::string_view& to) {
    to = {from->c_str(), from->size()};
    return consume(to.size());
  }

  template <class Stored, class Item>
  Result<void> read(const flat::Vector<Stored>* from, std::span<const Item>& to) {
    TILLER_TRY(consume(from->size() * sizeof(uint32_t)));  // No item takes less.
    TILLER_TRY_ASSIGN(const std::span<Item> items, arena_.array<Item>(from->size()));
    for (uint32_t i = 0; i < items.size(); ++i) {
      if constexpr (std::is_void_v<decltype(read(from->Get(i), items[i]))>) {
        read(from->Get(i), items[i]);
      } else {
        TILLER_TRY(read(from->Get(i), items[i]));
      }
    }
    to = items;
    return {};
  }

  static void read(uint32_t from, uint32_t& to) { to = from; }
  static void read(const schema::Dim3* from, Dim3& to) { to = {from->x(), from->y(), from->z()}; }
  static void read(const schema::Extent* from, ExtentRef& to) { to = {from->argument(), from->axis()}; }
  static void read(const schema::Repeat* from, GraphRepeatInfo& to) {
    to = {from->first(), from->count(), from->times()};
  }

  static void read(const schema::Parameter* from, Parameter& to) {
    to = {.kind = static_cast<ParameterKind>(from->kind()),
          .rank = from->rank(),
          .writable = from->writable() != 0,
          .element = {static_cast<TypeCode>(from->element_code()), from->element_bits(), from->element_lanes()},
          .size = from->size(),
          .alignment = from->alignment()};
  }

  Result<void> read(const schema::Image* from, ImageInfo& to) {
    to = {.kind = static_cast<ImageKind>(from->kind()),
          .target = {from->sm(), static_cast<char>(from->suffix()), from->driver_version()},
          .bytes = std::as_bytes(std::span(from->bytes()->data(), from->bytes()->size()))};
    return consume(to.bytes.size());
  }

  Result<void> read(const schema::Kernel* from, Signature& to) {
    TILLER_TRY(read(from->name(), to.name));
    TILLER_TRY(read(from->symbol(), to.symbol));
    return read(from->parameters(), to.parameters);
  }

  Result<void> read(const schema::Global* from, GlobalInfo& to) {
    to.size = from->size();
    TILLER_TRY(read(from->name(), to.name));
    return read(from->symbol(), to.symbol);
  }

  Result<void> read(const schema::Argument* from, GraphArgumentInfo& to) {
    read(from->type(), to.type);
    return read(from->name(), to.name);
  }

  Result<void> read(const schema::Step* from, GraphStepInfo& to) {
    to.kernel = from->kernel();
    read(from->grid(), to.shape.grid);
    read(from->block(), to.shape.block);
    read(from->cluster(), to.shape.cluster);
    to.shape.shared_bytes = from->shared_bytes();
    to.shape.unit = static_cast<GridUnit>(from->unit());
    to.shape.cooperative = from->cooperative() != 0;
    TILLER_TRY(read(from->cover(), to.cover));
    return read(from->arguments(), to.arguments);
  }

  Result<void> read(const schema::Graph* from, GraphInfo& to) {
    TILLER_TRY(read(from->name(), to.name));
    TILLER_TRY(read(from->arguments(), to.arguments));
    TILLER_TRY(read(from->steps(), to.steps));
    return read(from->repeats(), to.repeats);
  }

  size_t unread_;
  Arena& arena_;
};

}  // namespace

Result<ModuleContents> decode(std::span<const std::byte> file, Arena& arena) {
  constexpr uint32_t kMaxDepth = 8;
  const auto max_tables = static_cast<uint32_t>(file.size() / 8);  // More than that must share their bytes.
  flat::Verifier verifier(reinterpret_cast<const uint8_t*>(file.data()), file.size(), kMaxDepth, max_tables);
  TILLER_ENSURE(schema::VerifyModuleBuffer(verifier), Code::kCorruptedData,
                "the module is malformed: one of its tables is incomplete, or points outside the file");
  ModuleContents contents;
  TILLER_TRY(Decoder(file.size(), arena).read(schema::GetModule(file.data()), contents));
  return contents;
}

}  // namespace tiller::detail
