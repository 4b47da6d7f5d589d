// A program that asks for C++17 keeps it, and can use the error model.

#include <cstdio>
#include <tiller/result.hpp>

static_assert(__cplusplus == 201703L);

tiller::Result<int> half(int n) {
  TILLER_ENSURE(n % 2 == 0, tiller::Code::kInvalidArgument, "{} is odd", n);
  return n / 2;
}

int main() { std::printf("C++17: %s\n", tiller::code_name(half(3).error().code())); }
