#include <sum.h>

__global__ void answer(int* out) { *out = SUM; }
