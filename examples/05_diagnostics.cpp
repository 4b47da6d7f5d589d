// What is not a call's own failure goes to diagnostic handlers: here, a compiler's warning.

#include <cstdio>
#include <tiller/tiller.hpp>

int main() {
  const auto runtime = tiller::must(tiller::Runtime::create());

  // Handlers run newest first. This one counts, and passes each diagnostic on to the one that prints.
  const auto printer = tiller::must(runtime.attach(tiller::print_diagnostic));
  int warnings = 0;
  const auto counter = tiller::must(runtime.attach([&](const tiller::Diagnostic& diagnostic) {
    if (diagnostic.severity == tiller::Severity::kWarning) ++warnings;
    return false;
  }));

  tiller::must(
      tiller::compile(runtime, {.source = "__global__ void kernel() {\n  int unused;\n}", .path = "kernel.cu"}));
  std::printf("compiled, with %d warning\n", warnings);
  return warnings == 1 ? 0 : 1;
}
