// The one way in which a C function runs C++ and flattens its Result.
//
//   TiError ti_stream_record(TiStream stream, TiEvent event) {
//     return run(__func__, [&](Call& call) -> Result<void> { return USE(stream).record(USE(event), call.site); });
//   }
//
// get(), create(), describe() and print() add an output to run(), and clear it on failure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kinds.hpp"
#include "structs.hpp"

// The macros are expressions that return an Error, which names the parameter, from the enclosing function.

// The object behind a handle. It stays until the call ends. Needs a Call named `call`.
#define USE(handle) USE_AS(handle, #handle)
#define USE_AS(handle, name)                                                                            \
  (*__extension__({                                                                                     \
    using HandleTraits = ::tiller::capi::Traits<::std::decay_t<decltype(handle)>>;                      \
    const uint64_t bits = ::tiller::capi::bits_of(handle);                                              \
    ::tiller::capi::Slot* used_slot = call.pins.pin(bits, HandleTraits::kKind);                         \
    if (used_slot == nullptr) return fail(::tiller::capi::bad_handle(bits, HandleTraits::kKind, name)); \
    used_slot->object<const typename HandleTraits::Object>();                                           \
  }))

// A pointer that is not null.
#define REQUIRE(pointer)                                                            \
  __extension__({                                                                   \
    if ((pointer) == nullptr) return fail(::tiller::capi::null_argument(#pointer)); \
    (pointer);                                                                      \
  })

// An array as a span. It may be null if it is empty.
#define ITEMS(pointer, count) ::std::span((count) != 0 ? REQUIRE(pointer) : (pointer), count)

namespace tiller::capi {

struct Call {
  Site site;
  Pins pins = {};
};

[[gnu::cold]] Error null_argument(const char* name);
[[gnu::cold]] Error index_out_of_range(uint64_t index, uint64_t count, const char* noun);

// Blames the C function, stores the Error as the thread's last, and gives its code.
[[gnu::cold]] TiError store_error(const char* function, Error& error);

[[gnu::always_inline]] inline TiError flatten(const char* function, Result<void>&& result) {
  return result ? TI_ERROR_SUCCESS : store_error(function, result.error());
}

// The pins go before the Error is stored, since releasing an inherited object may run a handler that calls Tiller.
template <class Work>
[[gnu::always_inline]] inline TiError run_inline(const char* function, const Work& work) {
  const auto pinned = [&]() __attribute__((always_inline))->Result<void> {
    Call call{{function, 0}};
    if (!call.pins) return fail(too_many_calls());
    return work(call);
  };
  return flatten(function, pinned());
}

TiError run_erased(const char* function, Result<void> (*work)(const void* closure, Call& call), const void* closure);

// Runs `Result<void> work(Call&)`. All but the launches share one copy of run_inline, to keep the library small.
template <class Work>
TiError run(const char* function, const Work& work) {
  return run_erased(
      function, [](const void* closure, Call& call) { return (*static_cast<const Work*>(closure))(call); }, &work);
}

// Gives the caller a plain value. An input may share its place.
template <class Value, class Work>
TiError get(const char* function, Value* output, const Work& work) {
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
template <class Handle, class Work>
TiError create(const char* function, Handle* handle, const Work& work) {
  return get(function, handle, [&](Call& call) -> Result<Handle> {
    TILLER_TRY_ASSIGN(Reservation reservation, Reservation::make());
    TILLER_TRY_ASSIGN(auto&& object, work(call));
    return publish<Handle>(reservation, std::move(object));
  });
}

// Fills a struct that begins with its size.
template <class Info, class Work>
TiError describe(const char* function, Info* info, const Work& work) {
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

TiError destroy_erased(const char* function, uint64_t handle, Kind kind);

template <class Handle>
TiError destroy(const char* function, Handle handle) {
  return destroy_erased(function, bits_of(handle), Traits<Handle>::kKind);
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
