// Launches for callgrind to count, which it does with --toggle-collect=counted. Prints the driver calls of each.
//
//   count_launches LANGUAGE FORM current|not-current LAUNCHES [MORE_HANDLES]

#include <cstdio>
#include <string>

#include "launch/launchers.hpp"

extern "C" [[gnu::noinline]] void counted(const tiller::bench::Launcher& launcher, int count) { launcher(count); }

int main(int argc, char** argv) {
  // The launcher's stream comes after these in the table of handles, and the kernel and buffers before them.
  if (argc == 6) tiller::bench::add_live_handles(std::stoi(argv[5]));
  const auto launcher = argc == 5 || argc == 6
                            ? tiller::bench::make_launcher(argv[1], argv[2], argv[3] == std::string("current"))
                            : nullptr;
  if (!launcher) {
    std::fputs("usage: count_launches raw|cpp|c FORM current|not-current LAUNCHES [MORE_HANDLES]\n", stderr);
    return 2;
  }
  launcher(1);  // The dynamic linker binds a function at its first call.
  const int launches = std::stoi(argv[4]);
  const long before = tiller::bench::driver_calls();
  counted(launcher, launches);
  std::printf("%ld\n", (tiller::bench::driver_calls() - before) / launches);
}
