// Needs sm_90.
#include <cooperative_groups.h>

// swap_pairs exchanges the elements of the two blocks in each cluster, through their shared memory.
extern "C" __global__ void swap_pairs(int* values) {
  __shared__ int own;
  auto cluster = cooperative_groups::this_cluster();
  own = values[blockIdx.x];
  cluster.sync();
  values[blockIdx.x] = *cluster.map_shared_rank(&own, cluster.block_rank() ^ 1);
  cluster.sync();
}
