// Must not compile under -Werror, unless IGNORE is defined.
#include "tiller/result.hpp"

tiller::Result<void> work();

void run() {
#ifdef IGNORE
  tiller::ignore(work());
#else
  work();
#endif
}
