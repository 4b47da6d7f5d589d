// One step of heat diffusion on a plate. The cells on its edge keep their temperature.
#include <tiller/device.cuh>

extern "C" __global__ void diffuse(tiller::Checks checks, tiller::Array<const float, 2> from,
                                   tiller::Array<float, 2> to, float rate) {
  TILLER_CHECK(checks, rate <= 0.25f, "a rate of {} is unstable: the most is 0.25", rate);
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= from.extent(1) - 1 || y >= from.extent(0) - 1) return;
  const float around = from(y - 1, x) + from(y + 1, x) + from(y, x - 1) + from(y, x + 1);
  to.at(checks, y, x) = from(y, x) + rate * (around - 4 * from(y, x));
}
