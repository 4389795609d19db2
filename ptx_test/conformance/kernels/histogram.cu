#include "common.cuh"

// Each block counts in shared memory, then adds its counts to the total.
KERNEL histogram_shared(const uchar4* in, int n, u32* out) {
    __shared__ u32 bins[256];
    for (int b = threadIdx.x; b < 256; b += blockDim.x) bins[b] = 0;
    __syncthreads();
    for (int i = thread_id(); i < n; i += thread_count()) {
        uchar4 v = in[i];
        atomicAdd(&bins[v.x], 1);
        atomicAdd(&bins[v.y], 1);
        atomicAdd(&bins[v.z], 1);
        atomicAdd(&bins[v.w], 1);
    }
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += blockDim.x) atomicAdd(&out[b], bins[b]);
}

// Lanes that hold the same key elect one to count for all of them.
KERNEL histogram_match(const u8* in, int n, u32* out) {
    u32 live = __ballot_sync(ALL_LANES, thread_id() < n);
    if (thread_id() >= n) return;
    u32 key = in[thread_id()] / 16;
    u32 peers = __match_any_sync(live, key);
    if (lane_id() == __ffs(peers) - 1) atomicAdd(&out[key], __popc(peers));
}
