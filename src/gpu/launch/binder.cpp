#include "gpu/launch/binder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tiller::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "an integer is narrowed by reading its first bytes");

constexpr size_t kWidestInteger = 2;  // In words.

size_t array_words(size_t rank) { return 1 + 2 * rank; }

bool is_integer(ElementType type) {
  return (type.code == TypeCode::kInt || type.code == TypeCode::kUInt) && type.lanes == 1 && type.bits >= 8 &&
         (type.bits & (type.bits - 1)) == 0;
}

struct Integer {
  // Reads a value of `type`, which is_integer().
  Integer(ElementType type, const void* bytes) {
    negative = type.code == TypeCode::kInt && static_cast<const int8_t*>(bytes)[type.size() - 1] < 0;
    bits = negative ? ~__uint128_t{0} : 0;
    std::memcpy(&bits, bytes, type.size());
  }

  bool fits(ElementType type) const {
    if (type.code == TypeCode::kInt) return (negative ? ~bits : bits) >> (type.bits - 1) == 0;
    return !negative && bits >> (type.bits - 1) <= 1;
  }

  size_t format(char* buffer, size_t capacity) const {
    const __uint128_t magnitude = negative ? -bits : bits;
    if (magnitude > UINT64_MAX) return format_to(buffer, capacity, "a 128-bit number");
    return format_to(buffer, capacity, "{}{}", negative ? "-" : "", static_cast<uint64_t>(magnitude));
  }

  bool negative;
  __uint128_t bits;  // Sign-extended.
};

// A void* takes any buffer.
bool holds(const Parameter& parameter, ElementType type) {
  return parameter.element == type || parameter.element.size() == 0;
}

}  // namespace

Result<void> Binder::can_hold(const Signature& signature) {
  size_t words = 0;
  for (const Parameter& parameter : signature.parameters) {
    const bool may_be_array = parameter.kind == ParameterKind::kArray || parameter.kind == ParameterKind::kUnknown;
    words += may_be_array ? std::min<size_t>((parameter.size + 7) / 8, array_words(kMaxRank)) : kWidestInteger;
  }
  TILLER_ENSURE(signature.parameters.size() <= kMaxParameters, Code::kArgumentOutOfRange,
                "{} has {} parameters, and the limit is {}; gather some into a struct", signature.name,
                signature.parameters.size(), kMaxParameters);
  TILLER_ENSURE(words <= kScratchWords, Code::kArgumentOutOfRange,
                "the parameters of {} need {} bytes to be checked, and the limit is {}; pass fewer Arrays",
                signature.name, words * 8, sizeof scratch_);
  return {};
}

PlainParameter Binder::plain(const DeviceState& device, const Parameter& parameter) {
  if (parameter.kind == ParameterKind::kPointer && device.tag != 0) {
    return {PlainParameter::kBuffer, BufferAccess::traits(word(parameter.element), parameter.writable, device.tag),
            BufferAccess::traits(UINT32_MAX, parameter.writable, UINT16_MAX), parameter.element_alignment - 1U};
  }
  const bool is_held = parameter.kind == ParameterKind::kScalar && parameter.size <= kMaxHeldBytes;
  return {is_held ? head(Kind::kHeld, parameter.element) : PlainParameter::kNever};
}

Result<uint64_t> Binder::extent_of(const Argument& argument, int32_t axis) {
  if (kind(argument) == Kind::kBuffer && axis <= 0) return buffer(argument).size();
  if (kind(argument) == Kind::kView) {
    const View& shaped = view(argument);
    if (axis < 0) return shaped.size();
    if (static_cast<size_t>(axis) < shaped.rank()) return static_cast<uint64_t>(shaped.extents()[axis]);
  }
  if (is_value(argument) && is_integer(type(argument)) && axis < 0) {
    const Integer value(type(argument), bytes(argument));
    TILLER_ENSURE(!value.negative && value.fits(kElementType<int64_t>), Code::kArgumentOutOfRange,
                  "is {}, which is not a number of threads", value);
    return static_cast<uint64_t>(value.bits);
  }
  ShortText<256> text;
  describe(text, argument);
  return fail(Code::kInvalidArgument, "is {}, which has no such extent to cover", text);
}

Error Binder::with_subject(const Error& error, Message subject) {
  if (find_entry(error, EntryKind::kMessage) == nullptr) return error;  // There was no memory for the rest of it.
  ShortText<1024> text;
  text.write(subject);
  return error.with(headline("{} {}", text, error.message()));
}

void Binder::describe(Writer& out, const Argument& argument) {
  switch (kind(argument)) {
    case Kind::kNull: return out.write("a null pointer");
    case Kind::kView: {
      const View& shaped = view(argument);
      return out.print("a {}{}view of {}", shaped.buffer().writable() ? "" : "read-only ",
                       shaped.contiguous() ? "" : "strided ", shaped);
    }
    case Kind::kBuffer: {
      const AnyBuffer& memory = buffer(argument);
      return out.print("a {}buffer of {}", memory.writable() ? "" : "read-only ", memory.element_type());
    }
    case Kind::kHeld:
    case Kind::kBorrowed:
      if (type(argument).code != TypeCode::kOpaque) return out.print("{}", type(argument));
      return out.print("a struct of {}", Count{size(argument), "byte"});
  }
}

Result<const void*> Binder::mismatch(const Argument& argument, const Parameter& parameter) const {
  ShortText<256> text;
  describe(text, argument);
  TILLER_FAIL(Code::kInvalidArgument, "is {}, but {} {}{}", text, taker_,
              parameter.kind == ParameterKind::kStruct ? "a " : "", parameter);
}

Result<const void*> Binder::bind(const Argument& argument, const Parameter& parameter) {
  if (is_value(argument)) return bind_value(argument, parameter);
  if (kind(argument) != Kind::kNull) return bind_memory(argument, parameter);
  const bool is_pointer = parameter.kind == ParameterKind::kPointer ||
                          (parameter.kind == ParameterKind::kUnknown && parameter.size == sizeof(void*));
  if (!is_pointer) return mismatch(argument, parameter);
  return &(*take_words(1) = 0);
}

Result<const void*> Binder::bind_value(const Argument& argument, const Parameter& parameter) {
  const bool is_struct = type(argument).code == TypeCode::kOpaque;
  if (parameter.kind == ParameterKind::kScalar) {
    if (type(argument) == parameter.element) return bytes(argument);
    if (is_integer(type(argument)) && is_integer(parameter.element)) return bind_integer(argument, parameter);
  }
  const bool by_size =
      parameter.kind == ParameterKind::kUnknown || (parameter.kind == ParameterKind::kStruct && is_struct);
  if (!by_size || size(argument) != parameter.size) return mismatch(argument, parameter);
  TILLER_ENSURE(parameter.kind == ParameterKind::kUnknown || alignment(argument) == 0 || parameter.alignment == 0 ||
                    alignment(argument) == parameter.alignment,
                Code::kInvalidArgument, "is a struct of {} bytes aligned to {}, but {} one aligned to {}",
                size(argument), alignment(argument), taker_, parameter.alignment);
  return bytes(argument);
}

Result<const void*> Binder::bind_integer(const Argument& argument, const Parameter& parameter) {
  const Integer value(type(argument), bytes(argument));
  TILLER_ENSURE(value.fits(parameter.element), Code::kArgumentOutOfRange, "is {} ({}), but {} {}, which cannot hold it",
                value, type(argument), taker_, parameter.element);
  return std::memcpy(take_words(kWidestInteger), &value.bits, sizeof value.bits);
}

Result<void> Binder::reachable(const AnyBuffer& memory) const {
  const Allocation* allocation = Access::peek<Allocation>(memory);
  TILLER_ENSURE(allocation != nullptr, Code::kArgumentNull,
                "is an empty Buffer: it was never created, or was moved from or closed");
  if (!device_.same_as(*allocation->device)) return fail(device_.foreign("is memory that", *allocation->device));
  TILLER_ENSURE(allocation->memory != Memory::kPinned, Code::kInvalidArgument,
                "is pinned host memory, which is for copies; allocate it as mapped for kernels to use it");
  return {};
}

Result<const void*> Binder::bind_memory(const Argument& argument, const Parameter& parameter) {
  const View* shaped = kind(argument) == Kind::kView ? &view(argument) : nullptr;
  const AnyBuffer& memory = shaped != nullptr ? shaped->buffer() : buffer(argument);
  TILLER_TRY(reachable(memory));

  const size_t rank = shaped != nullptr ? shaped->rank() : 1;
  bool as_array = parameter.kind == ParameterKind::kArray;
  bool suits = false;
  if (parameter.kind == ParameterKind::kUnknown) {
    as_array = parameter.size != sizeof(void*);
    suits = !as_array || parameter.size == array_words(rank) * 8;
  } else if (as_array || parameter.kind == ParameterKind::kPointer) {
    suits = holds(parameter, memory.element_type()) && (memory.writable() || !parameter.writable) &&
            (!as_array || rank == parameter.rank);
  }
  if (!suits) return mismatch(argument, parameter);
  if (!as_array && shaped != nullptr && !shaped->contiguous()) {
    return mismatch(argument, parameter)
        .map_error(hint("take a tiller::Array, which carries strides, or copy it first"));
  }

  // Strides count whole elements, so if the first is aligned, all are.
  const void* address = shaped != nullptr ? shaped->native() : memory.native();
  TILLER_ENSURE(
      parameter.kind == ParameterKind::kUnknown || (device_address(address) & (parameter.element_alignment - 1)) == 0,
      Code::kInvalidArgument,
      "starts at {}, but {} {}, aligned to {} bytes; start at a multiple of {}, or copy it to a new buffer", address,
      taker_, parameter, parameter.element_alignment, parameter.element_alignment);

  uint64_t* words = take_words(as_array ? array_words(rank) : 1);
  words[0] = device_address(address);
  for (size_t axis = 0; as_array && axis < rank; ++axis) {
    words[1 + axis] = shaped != nullptr ? static_cast<uint64_t>(shaped->extents()[axis]) : memory.size();
    words[1 + rank + axis] = shaped != nullptr ? static_cast<uint64_t>(shaped->strides()[axis]) : 1;
  }
  return words;
}

}  // namespace tiller::detail
