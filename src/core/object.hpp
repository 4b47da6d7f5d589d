// Counted objects, and the way from a public handle to the object behind it.
#pragma once

#include <atomic>
#include <cstddef>
#include <new>
#include <utility>

#include "core/errors.hpp"
#include "core/mutex.hpp"
#include "tiller/detail/handle.hpp"

namespace tiller::detail {

// Made by make<T>(). A function pointer stands in for a virtual destructor, which would import operator delete.
struct Object {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  std::atomic<size_t> references = 1;
  void (*on_last_release)(Object*) = nullptr;
};

template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(const Ref& other) noexcept : object_(other.object_) { retain(object_); }
  [[gnu::always_inline]] Ref(Ref&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  [[gnu::always_inline]] ~Ref() {
    if (!is_known_null(object_)) release(object_);
  }

  // Takes over a reference that the caller held.
  static Ref adopt(T* object) {
    Ref ref;
    ref.object_ = object;
    return ref;
  }

  // Adds a reference.
  static Ref share(T* object) {
    retain(object);
    return adopt(object);
  }

  // For lists that do not own their members: empty if the last reference has already gone.
  static Ref share_if_alive(T* object) {
    size_t seen = object->references.load(std::memory_order_relaxed);
    while (seen != 0 && !object->references.compare_exchange_weak(seen, seen + 1)) {
    }
    return adopt(seen != 0 ? object : nullptr);
  }

  T* leak() { return static_cast<T*>(std::exchange(object_, nullptr)); }
  T* get() const { return static_cast<T*>(object_); }
  T* operator->() const { return get(); }
  T& operator*() const { return *get(); }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  Object* object_ = nullptr;  // Not a T*, so that a member can be a Ref to a type that is only declared.
};

template <class T>
void destroy(Object* object) {
  static_cast<T*>(object)->~T();
  deallocate(object, sizeof(T));
}

template <class T, class... Args>
[[nodiscard]] Result<Ref<T>> make(Args&&... args) {
  static_assert(alignof(T) <= alignof(std::max_align_t));
  void* block = allocate(sizeof(T));
  if (block == nullptr) return fail(out_of_host_memory());
  T* object = new (block) T(std::forward<Args>(args)...);
  object->on_last_release = destroy<T>;
  return Ref<T>::adopt(object);
}

// While one exists, what this thread drops is released later if releasing it could block. It is for a call with a
// deadline that may find itself holding the last reference to someone else's object.
class NoBlocking {
 public:
  NoBlocking() { ++depth_; }
  NoBlocking(const NoBlocking&) = delete;
  NoBlocking& operator=(const NoBlocking&) = delete;
  ~NoBlocking() { --depth_; }

  static bool in_force() { return depth_ != 0; }

 private:
  TILLER_THREAD_LOCAL static inline int depth_ = 0;
};

// The friend of every public class.
struct Access {
  // Null for an empty handle.
  template <class State, class Public>
  static State* peek(const Public& handle) {
    return static_cast<State*>(static_cast<const Handle&>(handle).object_);
  }

  // Empties the handle.
  template <class State, class Public>
  static Ref<State> take(Public& handle) {
    return Ref<State>::adopt(static_cast<State*>(std::exchange(static_cast<Handle&>(handle).object_, nullptr)));
  }

  template <class Public, class State>
  static Public wrap(Ref<State> state) {
    Public handle;
    static_cast<Handle&>(handle).object_ = state.leak();
    return handle;
  }

  template <class Guard>
  static auto& handler_id(Guard& guard) {
    return guard.id_;
  }
};

[[gnu::cold]] Error empty_handle(const char* type);

template <class Returned>
[[gnu::cold, gnu::noinline]] Returned refuse_empty(const char* type, Site site) {
  Returned result = fail(empty_handle(type));
  ErrorAccess::set_site(result.error(), site);
  return result;
}

// The object behind a handle, or kArgumentNull. A State names its public class in kPublicName.
template <class State>
[[nodiscard]] Result<State*> state_of(const Handle& handle) {
  if (auto* state = Access::peek<State>(handle)) return state;
  return refuse_empty<Result<State*>>(State::kPublicName, {});
}

// The usual body of a public member function: runs `work(State&)`, and blames `site` for any failure.
template <class State, class Work>
[[gnu::always_inline]] inline auto with_state(const Handle& handle, Site site, const Work& work) {
  auto* state = Access::peek<State>(handle);
  if (__builtin_expect(state == nullptr, 0)) return refuse_empty<decltype(work(*state))>(State::kPublicName, site);
  return at(site, [&] { return work(*state); });
}

}  // namespace tiller::detail
