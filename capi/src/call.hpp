// The one way in which a C function runs C++ and flattens its Result.
//
//   TiError ti_stream_record(TiStream stream, TiEvent event) {
//     return run(__func__, [&](Call& call) -> Result<void> { return USE(stream).record(USE(event), call.site); });
//   }
//
// get(), create(), fill_info() and print() add an output to run(), and clear it on failure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kinds.hpp"
#include "structs.hpp"

// The macros are expressions that return an Error, which names the parameter, from the enclosing function.

// The object behind a handle. It stays until the call ends. Needs a Call named `call`.
#define USE(handle) USE_AS(handle, #handle)
#define USE_AS(handle, name)                                                 \
  (*__extension__({                                                          \
    const auto* used_object = call.pin(handle);                              \
    if (used_object == nullptr) return ::tiller::capi::refuse(handle, name); \
    used_object;                                                             \
  }))

// A pointer that is not null.
#define REQUIRE(pointer)                                                \
  __extension__({                                                       \
    if ((pointer) == nullptr) return ::tiller::capi::Refusal{#pointer}; \
    (pointer);                                                          \
  })

// An array as a span. It may be null if it is empty.
#define ITEMS(pointer, count) ::std::span((count) != 0 ? REQUIRE(pointer) : (pointer), count)

namespace tiller::capi {

class Call;

// Borrows a `Result<T> work(Call&)`, so that the code around it is compiled once for each T.
template <class T>
class WorkRef {
 public:
  template <class Work>
  WorkRef(const Work& work)
      : call_([](const void* closure, Call& call) -> Result<T> { return (*static_cast<const Work*>(closure))(call); }),
        closure_(&work) {}

  Result<T> operator()(Call& call) const { return call_(closure_, call); }

 private:
  Result<T> (*call_)(const void* closure, Call& call);
  const void* closure_;
};

// One call of a C function.
class Call {
 public:
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // The handle's object, or null.
  template <class Handle>
  const ObjectOf<Handle>* pin(Handle handle) {
    return object_in<Handle>(pin(bits_of(handle), Traits<Handle>::kKind));
  }

  // The deadline for a time-out from now. A call that has one never blocks to release a handle that it inherits.
  Deadline deadline(int64_t timeout_ns);

  const Site site;
  bool never_blocks = false;

 private:
  template <class Work>
  friend TiError run_inline(const char* function, const Work& work);

  Call(const char* function, PinRecord& record) : site{function, 0}, record_(&record), cursor_(record.first_pin()) {}

  Slot* pin(uint64_t handle, Kind kind) {
    if (UNLIKELY(cursor_ == record_->first_pin() + PinRecord::kCapacity) && !take_another_record()) return nullptr;
    return PinRecord::pin(cursor_, handle, kind);
  }
  bool take_another_record();

  PinRecord* record_;
  PinRecord::Cursor cursor_;
};

// A handle that could not be pinned, or else a null pointer. It becomes any Result out of line, so that each of the
// hundreds of places that may return one stays a few instructions long.
struct Refusal {
  template <class T>
  [[gnu::cold, gnu::noinline]] operator Result<T>() const {
    return fail(error());
  }
  Error error() const;

  const char* name;
  uint64_t handle = 0;
  Kind wanted = {};
};

template <class Handle>
Refusal refuse(Handle handle, const char* name) {
  return {name, bits_of(handle), Traits<Handle>::kKind};
}

[[gnu::cold]] Error index_out_of_range(uint64_t index, uint64_t count, const char* noun);

// Blames the C function, stores the Error as the thread's last, and gives its code.
[[gnu::cold]] TiError store_error(const char* function, Error& error);

inline TiError flatten(const char* function, Result<void>&& result) {
  return result ? TI_ERROR_SUCCESS : store_error(function, result.error());
}

// Runs the work, and stores its failure as the thread's last error.
TiError run(const char* function, WorkRef<void> work);

[[gnu::cold]] Error too_many_calls();

// The body of run(), for a function whose instructions are counted.
template <class Work>
[[gnu::always_inline]] inline TiError run_inline(const char* function, const Work& work) {
  PinRecord* record = PinRecord::claim_first();
  if (UNLIKELY(record == nullptr)) return flatten(function, fail(too_many_calls()));
  Call call(function, *record);
  Result<void> result = work(call);
  call.record_->give_up(call.never_blocks);  // First, since a handler that this runs may store errors of its own.
  return flatten(function, std::move(result));
}

// Gives the caller a plain value. An input may share its place.
template <class Value>
[[gnu::noinline]] TiError get(const char* function, Value* output, WorkRef<std::type_identity_t<Value>> work) {
  Value value = {};
  const TiError code = run(function, [&](Call& call) -> Result<void> {
    REQUIRE(output);
    TILLER_TRY_ASSIGN(value, work(call));
    return {};
  });
  if (output != nullptr) *output = value;
  return code;
}

template <class Handle, class Native>
TiError get_native(const char* function, Handle handle, Native* native) {
  return get(function, native, [&](Call& call) -> Result<Native> { return USE(handle).native(); });
}

// Gives the caller a handle to the object that `work` makes.
template <class Handle>
[[gnu::noinline]] TiError create(const char* function, Handle* output, WorkRef<ObjectOf<Handle>> work) {
  if (output != nullptr) *output = nullptr;
  return run(function, [&](Call& call) -> Result<void> {
    REQUIRE(output);
    TILLER_TRY_ASSIGN(Reservation reservation, Reservation::make());
    TILLER_TRY_ASSIGN(auto&& object, work(call));
    *output = publish<Handle>(reservation, std::move(object));
    return {};
  });
}

// Fills a struct that begins with its size.
template <class Info>
[[gnu::noinline]] TiError fill_info(const char* function, Info* info, WorkRef<std::type_identity_t<Info>> work) {
  static_assert(std::has_unique_object_representations_v<Info>, "padding could not be told from a new field");
  Info ours = {};
  size_t size = 0;
  const TiError code = run(function, [&](Call& call) -> Result<void> {
    TILLER_TRY_ASSIGN(size, checked_size(REQUIRE(info)->struct_size, kFirstSize<Info>));
    TILLER_TRY_ASSIGN(ours, work(call));
    return {};
  });
  if (size != 0) write_struct(info, size, &ours, sizeof ours);
  return code;
}

// Fills a caller's buffer with what `work` gives: anything that "{}" takes.
template <class Work>
TiError print(const char* function, uint64_t* size, char* text, const Work& work) {
  const TextBuffer buffer(size, text);
  if (!buffer.usable()) return TI_ERROR_ARGUMENT_NULL;
  TiError written = TI_ERROR_SUCCESS;
  const TiError code = run(function, [&](Call& call) -> Result<void> {
    TILLER_TRY_ASSIGN(const auto& printable, work(call));
    written = buffer.write(printable);
    return {};
  });
  if (code == TI_ERROR_SUCCESS) return written;
  buffer.clear();
  return code;
}

TiError destroy_erased(const char* function, uint64_t handle, Kind kind, const int64_t* timeout_ns);

template <class Handle>
TiError destroy(const char* function, Handle handle, const int64_t* timeout_ns = nullptr) {
  return destroy_erased(function, bits_of(handle), Traits<Handle>::kKind, timeout_ns);
}

template <class T>
[[nodiscard]] Result<const T*> item_at(std::span<const T> items, uint32_t index, const char* noun) {
  if (index >= items.size()) return fail(index_out_of_range(index, items.size(), noun));
  return &items[index];
}

// For lists whose stated limits are far below 32 bits.
template <class List>
uint32_t count_of(const List& list) {
  return static_cast<uint32_t>(list.size());
}

}  // namespace tiller::capi
