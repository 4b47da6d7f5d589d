// Not part of the API: what TILLER_CU and TILLER_NVRTC expand to.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tiller/result.hpp"

namespace tiller {

class Device;
class Runtime;

namespace detail {

struct NativeCall {
  const char* name;    // As written: "cuMemAlloc".
  const char* symbol;  // As NVIDIA's header expands it, which is what matches its prototype: "cuMemAlloc_v2".
  Site site;
  int32_t (*invoke)(void* function, void* arguments) = nullptr;
  void* arguments = nullptr;
};

Result<void> call_driver(const Runtime& runtime, const NativeCall& call);
Result<void> call_driver(const Device& device, const NativeCall& call);
Result<void> call_nvrtc(const Runtime& runtime, const NativeCall& call);
Result<void*> find_in_driver(const Runtime& runtime, const char* symbol);

// Has the real function's parameters, so that arguments convert just as they would for it.
template <class Pointer, class Route>
struct NativeFunctor;

template <class Return, class... Parameters, class Route>
struct NativeFunctor<Return (*)(Parameters...), Route> {
  // A function that returns a status gives a Result<void>; any other, a Result of what it returns.
  [[nodiscard]] auto operator()(Parameters... arguments) const {
    Return returned{};
    auto bound = [&](void* function) -> int32_t {
      returned = reinterpret_cast<Return (*)(Parameters...)>(function)(arguments...);
      if constexpr (std::is_enum_v<Return>) return static_cast<int32_t>(returned);
      return 0;
    };
    NativeCall complete = call;
    complete.invoke = [](void* function, void* self) { return (*static_cast<decltype(bound)*>(self))(function); };
    complete.arguments = &bound;
    if constexpr (std::is_enum_v<Return>) {
      return route(complete);
    } else {
      return route(complete).map([&] { return returned; });
    }
  }

  Route route;
  NativeCall call;
};

template <class Owner>
struct DriverRoute {
  Result<void> operator()(const NativeCall& call) const { return call_driver(owner, call); }

  const Owner& owner;
};

struct NvrtcRoute {
  Result<void> operator()(const NativeCall& call) const { return call_nvrtc(owner, call); }

  const Runtime& owner;
};

template <class Pointer, class Owner>
NativeFunctor<Pointer, DriverRoute<Owner>> driver_function(const Owner& owner, const char* name, const char* symbol,
                                                           Site site = Site::here()) {
  return {{owner}, {name, symbol, site}};
}

template <class Pointer>
NativeFunctor<Pointer, NvrtcRoute> nvrtc_function(const Runtime& owner, const char* name, const char* symbol,
                                                  Site site = Site::here()) {
  return {{owner}, {name, symbol, site}};
}

}  // namespace detail
}  // namespace tiller

#define TILLER_DETAIL_QUOTE(name) #name
// The symbol that a name from NVIDIA's headers stands for: "cuMemAlloc_v2" for cuMemAlloc.
#define TILLER_DETAIL_SYMBOL(name) TILLER_DETAIL_QUOTE(name)
