// Needs C++23. Exits with 0 if the conversion keeps both the value and the Error, and with 77 if there is no
// std::expected.
#include "tiller/convert.hpp"

int main() {
#ifdef __cpp_lib_expected
  const std::expected<int, tiller::Error> value = tiller::to_std_expected(tiller::Result<int>(3));
  const auto failure = tiller::to_std_expected(tiller::Result<void>(tiller::fail(tiller::Code::kIo, "no disk")));
  return value == 3 && !failure && failure.error().message() == "no disk" ? 0 : 1;
#else
  return 77;
#endif
}
