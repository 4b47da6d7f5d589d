// Objects that hold something of the driver's, and so cannot be destroyed just anywhere.
//
// In a host callback no CUDA call is allowed, and during a capture a free could ruin it. An object whose last reference
// goes at such a time waits on a list, until some thread next allocates, ends a capture or destroys another object.
#pragma once

#include <utility>

#include "core/handlers.hpp"
#include "core/object.hpp"

namespace tiller::detail {

struct Resource : Object {
  Result<void> (*give_back)(Resource&, Site) = nullptr;  // The driver's part.
  void (*free_host)(Object*) = nullptr;
  Handlers* handlers = nullptr;  // Kept alive by the object's Runtime.
  Resource* next_waiting = nullptr;
  // Pending work uses its host side too, so if that work cannot be waited for, it must be tried again later.
  bool needs_idle_device = false;
  bool ends_capture = false;  // Destroying it ends a capture, so it must not wait for one to end.
};

// The site of a failure that no caller can be given.
inline constexpr char kDestructorName[] = "a destructor";
inline constexpr Site kInDestructor{kDestructorName, 0};

// Whether a failure says only that this is the wrong moment: another library is capturing, or is in a host callback. A
// dispose() that meets one returns it before giving anything back, and is tried again later.
bool means_not_now(const Result<void>& result);

// Destroys the resource, now or later. A failure goes to the handlers.
void retire(Object* resource);

// Drops a reference. If it was the last, returns what retire() would have reported.
[[nodiscard]] Result<void> close_resource(Resource* resource, Site site);

// Destroys what has been waiting, if that is allowed now. It may block.
void retire_waiting();

// Between these two no resource is destroyed. The first waits for destruction that is under way.
void capture_begins();
void capture_ends();

// T has `Result<void> dispose(Site)`, which must cope with an object that was only partly set up.
template <class T, class... Args>
[[nodiscard]] Result<Ref<T>> make_resource(Handlers& handlers, Args&&... args) {
  TILLER_TRY_ASSIGN(Ref<T> resource, make<T>(std::forward<Args>(args)...));
  resource->give_back = [](Resource& self, Site site) { return static_cast<T&>(self).dispose(site); };
  resource->free_host = std::exchange(resource->on_last_release, retire);
  resource->handlers = &handlers;
  return resource;
}

// The body of every public close().
template <class State, class Public>
[[nodiscard]] Result<void> close_handle(Public& handle, Site site) {
  return close_resource(Access::take<State>(handle).leak(), site);
}

}  // namespace tiller::detail
