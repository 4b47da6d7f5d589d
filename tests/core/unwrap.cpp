// Calls value() on a failure in an optimised program without exceptions, where tl::expected alone would carry on.
// Exits with 0 only if that stopped the child process.

#include <sys/wait.h>
#include <unistd.h>

#include "tiller/result.hpp"

[[gnu::noinline]] tiller::Result<int> failing() { return tiller::fail(tiller::Code::kDeviceLost, "lost"); }

int main() {
  if (fork() == 0) _exit(failing().value() == 0 ? 1 : 2);
  int status = 0;
  wait(&status);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT ? 0 : 1;
}
