// The one deliberate stop. It has a file of its own, so that a program which never unwraps does not import abort.

#include <cstdlib>

#include "core/errors.hpp"

namespace tiller::detail {

void abort_with(const Error& error, Site unwrapped_at) {
  print(error);
  Writer out(write_to_stderr, nullptr);
  out.write("aborting: this failure was unwrapped ");
  if (unwrapped_at.file == nullptr) out.write("with value()");
  write_site(out, unwrapped_at);
  out.write("\n");
  std::abort();
}

}  // namespace tiller::detail
