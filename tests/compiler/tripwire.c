#include <stdio.h>
#include <stdlib.h>

int cuInit(unsigned flags) {
  (void)flags;
  fputs("cuInit was called\n", stderr);
  _Exit(EXIT_FAILURE);
}
