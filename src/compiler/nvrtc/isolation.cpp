#include "compiler/nvrtc/isolation.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <clocale>
#include <csignal>
#include <cstring>
#include <iterator>

#include "core/mutex.hpp"

namespace tiller::detail {
namespace {

constexpr size_t kStackBytes = size_t{256} << 20;  // Address space: only the pages that are used take memory.
constexpr int kSwappedSignals[] = {SIGINT, SIGTERM, SIGXFSZ};

bool is_nvrtc_handler(void (*handler)(int)) {
  Dl_info owner{};
  return dladdr(reinterpret_cast<void*>(handler), &owner) != 0 && std::strstr(owner.dli_fname, "libnvrtc") != nullptr;
}

// What the process had before the first of the compiles that are under way. A later one would see NVRTC's changes.
class HostState {
 public:
  void enter() {
    const Lock lock(mutex_);
    if (compiles_++ > 0) return;
    for (size_t i = 0; i < std::size(kSwappedSignals); ++i) sigaction(kSwappedSignals[i], nullptr, &actions_[i]);
    if (format_to(locale_, sizeof locale_, "{}", std::setlocale(LC_ALL, nullptr)) >= sizeof locale_) locale_[0] = '\0';
  }

  void leave() {
    const Lock lock(mutex_);
    if (--compiles_ > 0) return;
    for (size_t i = 0; i < std::size(kSwappedSignals); ++i) restore(kSwappedSignals[i], actions_[i]);
    if (locale_[0] != '\0' && std::strcmp(locale_, std::setlocale(LC_ALL, nullptr)) != 0) {
      std::setlocale(LC_ALL, locale_);
    }
  }

 private:
  // NVRTC puts a handler back without its flags and mask; and where compiles overlap, what it puts back may be its own.
  // Any other handler is one that the program has installed since, and stays.
  static void restore(int signal, const struct sigaction& saved) {
    struct sigaction now {};
    sigaction(signal, nullptr, &now);
    if (now.sa_handler == saved.sa_handler || is_nvrtc_handler(now.sa_handler)) sigaction(signal, &saved, nullptr);
  }

  Mutex mutex_;
  size_t compiles_ = 0;
  struct sigaction actions_[std::size(kSwappedSignals)] = {};
  char locale_[1024] = "";
};

constinit HostState host_state;

struct Call {
  const Nvrtc& nvrtc;
  nvrtcProgram program;
  std::span<const char* const> options;
  int32_t status = 0;
};

void* run_call(void* user_data) {
  Call& call = *static_cast<Call*>(user_data);
  host_state.enter();
  call.status =
      call.nvrtc.nvrtcCompileProgram.status(call.program, static_cast<int>(call.options.size()), call.options.data());
  host_state.leave();
  return nullptr;
}

// Gives an errno. The thread takes none of the program's signals, other than its own faults.
int start_thread(pthread_t& thread, Call& call) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS}) sigdelset(&blocked, fault);

  pthread_attr_t attributes;
  if (const int error = pthread_attr_init(&attributes)) return error;
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  const int error = pthread_create(&thread, &attributes, run_call, &call);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  return error;
}

}  // namespace

Result<int32_t> compile_isolated(const Nvrtc& nvrtc, nvrtcProgram program, std::span<const char* const> options) {
  Call call{nvrtc, program, options};
  pthread_t thread{};
  if (const int error = start_thread(thread, call)) {
    return fail(os_error(Code::kOutOfMemory, "pthread_create", error)
                    .with(headline("cannot start a thread with a stack of {} for NVRTC", Bytes{kStackBytes}))
                    .with(hint("raise the limit on address space (ulimit -v) or on threads (ulimit -u)")));
  }
  pthread_join(thread, nullptr);
  return call.status;
}

}  // namespace tiller::detail
