// pthread's mutex and condition, since the standard library's import a throw. Neither needs destroying on Linux, so
// globals of these types are safe to use while the process exits.
#pragma once

#include <pthread.h>

namespace tiller::detail {

class Mutex {
 public:
  constexpr Mutex() = default;
  Mutex(const Mutex&) = delete;
  Mutex& operator=(const Mutex&) = delete;

  void lock() { pthread_mutex_lock(&mutex_); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

 private:
  friend class Condition;

  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
};

class Lock {
 public:
  explicit Lock(Mutex& mutex) : mutex_(mutex) { mutex_.lock(); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { mutex_.unlock(); }

 private:
  Mutex& mutex_;
};

class Condition {
 public:
  // The caller holds `mutex`.
  void wait(Mutex& mutex) { pthread_cond_wait(&condition_, &mutex.mutex_); }
  void notify_all() { pthread_cond_broadcast(&condition_); }

 private:
  pthread_cond_t condition_ = PTHREAD_COND_INITIALIZER;
};

}  // namespace tiller::detail

// In a library opened with dlopen, the first touch of an ordinary thread_local allocates, and aborts if that fails.
// This kind is set aside when the thread starts. Use it for a few words with no destructor.
#define TILLER_THREAD_LOCAL [[gnu::tls_model("initial-exec")]] constinit thread_local
