#include "common.cuh"

// The work-efficient exclusive scan of two elements a thread, in one block.
KERNEL scan_blelloch(const u32* in, u32* out) {
    extern __shared__ u32 tree[];
    u32 t = threadIdx.x, n = 2 * blockDim.x;
    tree[2 * t] = in[2 * t];
    tree[2 * t + 1] = in[2 * t + 1];
    for (u32 step = 1; step < n; step *= 2) {
        __syncthreads();
        u32 right = 2 * step * (t + 1) - 1;
        if (right < n) tree[right] += tree[right - step];
    }
    if (t == 0) tree[n - 1] = 0;
    for (u32 step = n / 2; step > 0; step /= 2) {
        __syncthreads();
        u32 right = 2 * step * (t + 1) - 1;
        if (right < n) {
            u32 left = tree[right - step];
            tree[right - step] = tree[right];
            tree[right] += left;
        }
    }
    __syncthreads();
    out[2 * t] = tree[2 * t];
    out[2 * t + 1] = tree[2 * t + 1];
}

__device__ u32 block_inclusive_scan(u32 v) {
    __shared__ u32 totals[32];
    for (u32 d = 1; d < 32; d *= 2) {
        u32 below = __shfl_up_sync(ALL_LANES, v, d);
        if (lane_id() >= d) v += below;
    }
    if (lane_id() == 31) totals[threadIdx.x / 32] = v;
    __syncthreads();
    for (u32 w = 0; w < threadIdx.x / 32; w++) v += totals[w];
    return v;
}

// Decoupled look-back. A tile's state is a flag above a 32-bit sum. Tiles are
// handed out by a counter, so a block waits only for blocks that have started.
KERNEL scan_lookback(const u32* in, int n, u32* next_tile, volatile u64* state, u32* out) {
    const u64 OWN_SUM = 1ull << 32, PREFIX = 2ull << 32;
    __shared__ u32 tile, before;
    if (threadIdx.x == 0) tile = atomicAdd(next_tile, 1);
    __syncthreads();
    int i = tile * blockDim.x + threadIdx.x;
    u32 v = block_inclusive_scan(i < n ? in[i] : 0);
    if (threadIdx.x == blockDim.x - 1) {
        state[tile] = OWN_SUM | v;
        u32 sum = 0;
        for (int t = (int)tile - 1; t >= 0; t--) {
            u64 seen;
            while ((seen = state[t]) == 0) {}
            sum += (u32)seen;
            if (seen & PREFIX) break;
        }
        state[tile] = PREFIX | (sum + v);
        before = sum;
    }
    __syncthreads();
    if (i < n) out[i] = before + v;
}

// One warp keeps the multiples of three, in order.
KERNEL compact(const u32* in, int n, u32* out) {
    u32 kept = 0;
    for (int base = 0; base < n; base += 32) {
        int i = base + lane_id();
        bool keep = i < n && in[i] % 3 == 0;
        u32 votes = __ballot_sync(ALL_LANES, keep);
        if (keep) out[kept + __popc(votes & ((1u << lane_id()) - 1))] = in[i];
        kept += __popc(votes);
    }
}
