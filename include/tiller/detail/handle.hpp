// Not part of the API: the counted reference inside each of Tiller's objects.
#pragma once

#include <utility>

namespace tiller::detail {

struct Access;
struct Object;
void retain(Object* object) noexcept;
void release(Object* object) noexcept;

// Copies share one object, which lives until the last of them is gone. A default-made, moved-from or closed handle is
// empty: its fallible functions give kArgumentNull, and the others give zero or nothing.
class Handle {
 public:
  Handle() = default;
  Handle(const Handle& other) noexcept : object_(other.object_) {
    if (object_ != nullptr) retain(object_);
  }
  Handle(Handle&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Handle& operator=(const Handle& other) noexcept {
    if (this != &other) *this = Handle(other);
    return *this;
  }
  Handle& operator=(Handle&& other) noexcept {
    Object* old = std::exchange(object_, std::exchange(other.object_, nullptr));
    if (old != nullptr) release(old);
    return *this;
  }
  ~Handle() {
    if (object_ != nullptr) release(object_);
  }

  explicit operator bool() const { return object_ != nullptr; }

 private:
  friend struct Access;

  Object* object_ = nullptr;
};

}  // namespace tiller::detail
