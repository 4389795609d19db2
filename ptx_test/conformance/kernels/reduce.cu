#include "common.cuh"

// A grid-stride loop, then a tree in shared memory: one sum a block.
KERNEL sum_tree(const u32* in, int n, u32* out) {
    __shared__ u32 part[256];
    u32 sum = 0;
    for (int i = thread_id(); i < n; i += thread_count()) sum += in[i];
    part[threadIdx.x] = sum;
    __syncthreads();
    for (u32 half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

// 64-bit shuffles, then one atomic a warp.
KERNEL sum_shuffle(const int* in, int n, u64* out) {
    i64 sum = 0;
    for (int i = thread_id(); i < n; i += thread_count()) sum += in[i];
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(ALL_LANES, sum, d);
    if (lane_id() == 0) atomicAdd(out, (u64)sum);
}

// A warp a row; the first of equal maxima wins.
KERNEL argmax(const float* in, int cols, int* out) {
    const float* row = in + thread_id() / 32 * cols;
    int at = lane_id();
    float best = row[at];
    for (int j = at + 32; j < cols; j += 32) {
        if (row[j] > best) best = row[j], at = j;
    }
    for (int d = 16; d > 0; d /= 2) {
        float other = __shfl_xor_sync(ALL_LANES, best, d);
        int other_at = __shfl_xor_sync(ALL_LANES, at, d);
        if (other > best || (other == best && other_at < at)) best = other, at = other_at;
    }
    if (lane_id() == 0) out[thread_id() / 32] = at;
}

// Whichever block ends last adds up the blocks' sums, in a fixed order.
KERNEL dot_last_block(const double* x, const double* y, int n, volatile double* sums, u32* ended, double* out) {
    __shared__ double part[64];
    double sum = 0;
    for (int i = thread_id(); i < n; i += thread_count()) sum += x[i] * y[i];
    part[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (u32 i = 1; i < blockDim.x; i++) sum += part[i];
    sums[blockIdx.x] = sum;
    __threadfence();
    if (atomicInc(ended, gridDim.x) != gridDim.x - 1) return;
    __threadfence();
    sum = 0;
    for (u32 i = 0; i < gridDim.x; i++) sum += sums[i];
    *out = sum;
}
