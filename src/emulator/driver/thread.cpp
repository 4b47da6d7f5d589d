#include "emulator/driver/thread.hpp"

#include <pthread.h>

namespace tiller::emulator::driver {

// A thread_local would be destroyed before the program's static objects, whose destructors still call the driver.
Thread& this_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t created = 0;
    pthread_key_create(&created, [](void* thread) { delete static_cast<Thread*>(thread); });
    return created;
  }();
  auto* thread = static_cast<Thread*>(pthread_getspecific(key));
  if (thread == nullptr) {
    thread = new Thread;
    pthread_setspecific(key, thread);
  }
  return *thread;
}

}  // namespace tiller::emulator::driver
