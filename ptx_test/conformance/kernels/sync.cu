// Lanes that wait for each other, and barriers.
#include "common.cuh"

__device__ void add_locked(int* lock, volatile u32* total, u32 v) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    *total = *total + v;
    __threadfence();
    atomicExch(lock, 0);
}

// These end only if the lane that holds the lock runs while its warp spins.
KERNEL spin_lock_global(int* lock, u32* out) { add_locked(lock, out, thread_id()); }

KERNEL spin_lock_shared(u32* out) {
    __shared__ int lock;
    __shared__ u32 total;
    if (threadIdx.x == 0) lock = 0, total = 0;
    __syncthreads();
    add_locked(&lock, &total, threadIdx.x);
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = total;
}

// A value passes from the last thread to the first, against the order of lanes.
KERNEL relay(volatile u32* out) {
    u32 t = threadIdx.x, v = 1;
    if (t + 1 < blockDim.x) {
        while ((v = out[t + 1]) == 0) __nanosleep(20);
    }
    out[t] = v + t;
}

__device__ inline void barrier_wait(int id) { asm volatile("bar.sync %0, 64;" : : "r"(id) : "memory"); }
__device__ inline void barrier_arrive(int id) { asm volatile("bar.arrive %0, 64;" : : "r"(id) : "memory"); }

// Two pairs of a producing and a consuming warp, each with barriers of its own.
KERNEL named_barriers(const u32* in, int rounds, u32* out) {
    __shared__ u32 slots[2][32];
    int pair = threadIdx.x / 64, full = 1 + 2 * pair, empty = 2 + 2 * pair;
    bool producer = threadIdx.x / 32 % 2;
    u32 sum = 0;
    for (int r = 0; r < rounds; r++) {
        if (producer) {
            barrier_wait(empty);
            slots[pair][lane_id()] = in[r * 64 + pair * 32 + lane_id()];
            barrier_arrive(full);
        } else {
            barrier_arrive(empty);
            barrier_wait(full);
            sum = sum * 3 + slots[pair][31 - lane_id()];
        }
    }
    if (!producer) out[pair * 32 + lane_id()] = sum;
}

// The block is not a whole number of warps.
KERNEL barrier_reductions(int* out) {
    int t = threadIdx.x, limit = 40 * blockIdx.x;
    int count = __syncthreads_count(t < limit), all = __syncthreads_and(t < limit), any = __syncthreads_or(t < limit);
    out[thread_id()] = count * 4 + (all != 0) * 2 + (any != 0);
}

// Threads that have returned do not hold up a barrier.
KERNEL barrier_after_exit(int n, int* out) {
    __shared__ int values[128];
    int t = threadIdx.x;
    if (t >= n) return;
    values[t] = t * t;
    __syncthreads();
    out[t] = values[n - 1 - t];
}

// __syncwarp orders shared memory, also when the lanes reach different calls.
KERNEL warp_exchange(u32* out) {
    __shared__ u32 values[64];
    u32 t = threadIdx.x;
    if (t % 2) {
        values[t] = t * 7;
        __syncwarp();
        out[t] = values[t - 1];
    } else {
        values[t] = t + 100;
        __syncwarp();
        out[t] = values[t + 1] + 1;
    }
}
