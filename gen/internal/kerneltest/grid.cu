// Kernels whose blocks work together.
#include <cooperative_groups.h>

// rotate moves each block's element to the block before, in place.
extern "C" __global__ void rotate(int* values) {
  int next = values[(blockIdx.x + 1) % gridDim.x];
  cooperative_groups::this_grid().sync();
  if (threadIdx.x == 0) values[blockIdx.x] = next;
}
