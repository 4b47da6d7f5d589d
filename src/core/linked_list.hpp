// A list whose items hold their own links, so that adding and removing never fail and take constant time. It owns
// nothing, and its user supplies the lock.
#pragma once

#include <cstddef>

namespace tiller::detail {

// The base of an item, which is in at most one list.
struct Link {
  Link* previous_link = nullptr;
  Link* next_link = nullptr;
};

template <class T>
class LinkedList {
 public:
  constexpr LinkedList() = default;
  LinkedList(const LinkedList&) = delete;
  LinkedList& operator=(const LinkedList&) = delete;

  size_t size() const { return size_; }

  // These two give null at the end.
  T* first() const { return item_at(ends_.next_link); }
  T* after(const T& item) const { return item_at(item.next_link); }

  void push_back(T& item) {
    item.next_link = &ends_;
    item.previous_link = ends_.previous_link;
    ends_.previous_link = ends_.previous_link->next_link = &item;
    ++size_;
  }

  // Does nothing to an item that is in no list.
  void remove(T& item) {
    if (item.next_link == nullptr) return;
    item.previous_link->next_link = item.next_link;
    item.next_link->previous_link = item.previous_link;
    item.next_link = nullptr;
    --size_;
  }

  // Null if the list is empty.
  T* pop_front() {
    T* item = first();
    if (item != nullptr) remove(*item);
    return item;
  }

 private:
  T* item_at(Link* link) const { return link != &ends_ ? static_cast<T*>(link) : nullptr; }

  Link ends_{&ends_, &ends_};
  size_t size_ = 0;
};

}  // namespace tiller::detail
