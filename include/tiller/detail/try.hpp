// Not part of the API: what TILLER_TRY and its kind expand to.
#pragma once

#include <tl/expected.hpp>
#include <type_traits>
#include <utility>

#include "tiller/error.hpp"

namespace tiller::detail {

template <class T>
struct Destroys {
  [[gnu::always_inline]] ~Destroys() { object.~T(); }

  T& object;
};

template <class T>
inline constexpr bool kIsUnexpected = false;
template <class E>
inline constexpr bool kIsUnexpected<tl::unexpected<E>> = true;

// A base for an error type that cannot be one itself.
template <class From>
struct Boxed {
  From boxed;
};

// An error on its way to the enclosing function's error type, even one whose constructor is explicit. It travels in a
// tl::unexpected, since any other object could be taken for the value by a type such as std::any. It only moves, so
// that std::any as the error type holds the error, and not this.
template <class From, bool kDerives = std::is_class_v<From> && !std::is_final_v<From>>
struct Passed : std::conditional_t<kDerives, From, Boxed<From>> {
  using Base = std::conditional_t<kDerives, From, Boxed<From>>;

  [[gnu::always_inline]] explicit Passed(From&& error) : Base(base_of(std::move(error))) {}
  [[gnu::always_inline]] Passed(Passed&&) = default;  // NOLINT(performance-noexcept-move-constructor): as From's is.

  template <class E,
            class = std::enable_if_t<!std::is_const_v<E> && !kIsUnexpected<E> && !std::is_base_of_v<E, Passed>>,
            class = std::enable_if_t<std::is_constructible_v<E, From&&>>>
  operator E() const&& {
    auto& self = const_cast<Passed&>(*this);  // The `const` only ranks this below a constructor that takes anything.
    if constexpr (kDerives) {
      return E(static_cast<From&&>(self));
    } else {
      return E(std::move(self.boxed));
    }
  }

 private:
  [[gnu::always_inline]] static decltype(auto) base_of(From&& error) {
    if constexpr (kDerives) {
      return std::move(error);
    } else {
      return Base{std::move(error)};
    }
  }
};

// Ends the error that it takes. Inlined, its moves become one.
template <class From>
#ifndef __OPTIMIZE_SIZE__
[[gnu::always_inline]]
#endif
inline tl::unexpected<Passed<From>>
pass_on(From& error) {
  const Destroys<From> afterwards{error};
  return tl::unexpected<Passed<From>>(Passed<From>(std::move(error)));
}

[[gnu::cold, gnu::noinline]] inline tl::unexpected<Passed<Error>> raise(Code code, Message message, Site site) {
  return tl::unexpected<Passed<Error>>(Passed<Error>(formatted_error(code, message, site)));
}

template <class... Args>
[[gnu::always_inline]] inline tl::unexpected<Passed<Error>> raised(Code code, Format format, const Args&... args) {
  return detail::raise(code, message(format.text, args...), format.site);
}

// A result that a macro is taking apart. Either error() or take() ends it, and each knows which half it holds, so no
// destructor has to find that out again.
template <class Expected>
union Tried {
  using Value = typename Expected::value_type;

  [[gnu::always_inline]] ~Tried() {}  // NOLINT(modernize-use-equals-default): that would delete it.

  [[gnu::always_inline]] auto error() { return detail::pass_on(result.error()); }

  [[gnu::always_inline]] Value take() {
    if constexpr (!std::is_void_v<Value>) {
      const Destroys<Value> afterwards{*result};
      return std::move(*result);
    }
  }

  [[gnu::always_inline]] void drop() {
    if constexpr (!std::is_void_v<Value>) (*result).~Value();
  }

  Expected result;
};

template <class Expected>
Tried(Expected) -> Tried<Expected>;

}  // namespace tiller::detail

#define TILLER_DETAIL_JOIN_(a, b) a##b
#define TILLER_DETAIL_JOIN(a, b) TILLER_DETAIL_JOIN_(a, b)
#define TILLER_DETAIL_NAME TILLER_DETAIL_JOIN(tiller_result_, __COUNTER__)
#define TILLER_DETAIL_TRY(name, ...)           \
  ::tiller::detail::Tried name{(__VA_ARGS__)}; \
  if (__builtin_expect(!name.result.has_value(), 0)) return name.error()
#define TILLER_DETAIL_TRY_DROP(name, ...) \
  TILLER_DETAIL_TRY(name, __VA_ARGS__);   \
  name.drop()
// The declaration, without parentheses that enclose the whole of it. Only then does the list that follows it here
// become the arguments of TILLER_DETAIL_AFTER, so `(*pointer)[0]` and `(*matrix)(1, 2)` stay as they are.
#define TILLER_DETAIL_UNWRAPPED(declaration) \
  TILLER_DETAIL_SECOND(TILLER_DETAIL_OPENS declaration(, , , , , , , , TILLER_DETAIL_ALL), , ~) declaration
#define TILLER_DETAIL_OPENS(...) TILLER_DETAIL_AFTER
#define TILLER_DETAIL_AFTER(...) ~, TILLER_DETAIL_NINTH(__VA_ARGS__, , , , , , , , , ~),
#define TILLER_DETAIL_ALL(...) __VA_ARGS__
#define TILLER_DETAIL_SECOND(...) TILLER_DETAIL_SECOND_(__VA_ARGS__)
#define TILLER_DETAIL_SECOND_(a, second, ...) second
#define TILLER_DETAIL_NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth
#define TILLER_DETAIL_TRY_ASSIGN(name, declaration, ...) \
  TILLER_DETAIL_TRY(name, __VA_ARGS__);                  \
  TILLER_DETAIL_UNWRAPPED(declaration) = name.take()
#define TILLER_DETAIL_TRY_VALUE(name, ...) \
  __extension__({                          \
    TILLER_DETAIL_TRY(name, __VA_ARGS__);  \
    name.take();                           \
  })
