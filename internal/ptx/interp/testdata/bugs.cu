// One planted bug a kernel. The tests find each line by its BUG comment.
#include <assert.h>
#include <stdio.h>

#define KERNEL extern "C" __global__ void

__device__ int tid() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL write_past_end(int* p, int n) {
  if (tid() <= n) p[tid()] = 1;  // BUG write_past_end
}

KERNEL read_before_start(int* p, int n) {
  int i = tid();
  int left = p[i - 1];  // BUG read_before_start
  if (left == n) p[i] = 0;
}

KERNEL misaligned(int* p, int n) {
  long long* q = (long long*)(p + 2 * tid() + (tid() == n));
  *q = 1;  // BUG misaligned
}

KERNEL after_free(int* p, int n) {
  p[tid()] = n;  // BUG after_free
}

__constant__ int table[4] = {1, 2, 3, 4};

KERNEL constant_past_end(int* p, int n) {
  p[tid()] = table[tid() / n];  // BUG constant_past_end
}

KERNEL shared_past_end(int* p, int n) {
  __shared__ int first[64], second[64];
  second[threadIdx.x] = 0;
  first[threadIdx.x + n] = 1;  // BUG shared_past_end
  __syncthreads();
  p[tid()] = first[63 - threadIdx.x] + second[63 - threadIdx.x];
}

KERNEL dynamic_past_end(int* p, int n) {
  extern __shared__ int dynamic[];
  dynamic[threadIdx.x] = n;  // BUG dynamic_past_end
}

KERNEL local_past_end(int* p, int n) {
  volatile int local[8];
  local[threadIdx.x == 7 ? n : threadIdx.x % 8] = 1;  // BUG local_past_end
}

KERNEL read_after_write(int* p, int n) {
  __shared__ int s[64];
  s[threadIdx.x] = n;
  __syncwarp();
  p[tid()] = s[threadIdx.x % 32];  // BUG read_after_write
}

KERNEL write_after_read(int* p, int n) {
  __shared__ int s[64];
  s[threadIdx.x] = n;
  __syncthreads();
  p[tid()] = s[63 - threadIdx.x];
  if (threadIdx.x == 40) s[40] = 0;  // BUG write_after_read
}

KERNEL write_after_write(int* p, int n) {
  __shared__ int winner;
  if (threadIdx.x % 32 == 3) winner = threadIdx.x;  // BUG write_after_write
  __syncthreads();
  p[tid()] = winner;
}

KERNEL race_in_warp(int* p, int n) {
  __shared__ int s[64];
  s[threadIdx.x] = n;
  __syncwarp(threadIdx.x % 32 < 16 ? 0x0000ffff : 0xffff0000);
  p[tid()] = s[threadIdx.x / 32 * 32 + (threadIdx.x + 1) % 32];  // BUG race_in_warp
}

KERNEL atomic_then_read(int* p, int n) {
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  atomicAdd(&count, n);
  if (threadIdx.x == 5) p[0] = count;  // BUG atomic_then_read
}

KERNEL copy_not_waited_for(int* p, int n) {
  __shared__ int s[64];
  unsigned to = __cvta_generic_to_shared(s + threadIdx.x);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group;" ::"r"(to), "l"(p + tid()) : "memory");
  __syncthreads();
  p[tid()] = s[threadIdx.x] + n;  // BUG copy_not_waited_for
}

KERNEL divergent_barrier(int* p, int n) {
  if (threadIdx.x >= n) {
    __syncthreads();  // BUG divergent_barrier
    p[tid()] = 1;
  }
  __syncthreads();
}

KERNEL crossed_barriers(int* p, int n) {
  if (threadIdx.x < 32) asm volatile("bar.sync 1;");  // BUG crossed_barriers
  asm volatile("bar.sync 2;");
}

KERNEL barrier_too_large(int* p, int n) {
  asm volatile("bar.sync 1, 96;");  // BUG barrier_too_large
}

KERNEL not_in_mask(int* p, int n) {
  p[tid()] = __shfl_sync(0xffff, n + threadIdx.x, 0);  // BUG not_in_mask
}

KERNEL mask_too_wide(int* p, int n) {
  if (threadIdx.x % 32 >= n) p[tid()] = __ballot_sync(~0u, p[tid()]);  // BUG mask_too_wide
  __syncthreads();
}

KERNEL shuffle_from_exited(int* p, int n) {
  if (tid() >= n) return;
  int v = p[tid()];
  v += __shfl_down_sync(~0u, v, 16);  // BUG shuffle_from_exited
  p[tid()] = v;
}

KERNEL failed_assert(int* p, int n) {
  if (tid() == n) printf("index is %d\n", tid());
  assert(tid() != n);  // BUG failed_assert
}

KERNEL trapped(int* p, int n) {
  if (tid() >= n) __trap();  // BUG trapped
}

KERNEL endless(int* p, int n) {
  if (tid() == n) while (atomicAdd(p, 0) == 0) {}  // BUG endless
}

__device__ __noinline__ int descend(int* p, int n) {
  return *p == 1 ? 0 : descend(p, n + 1) * descend(p, n + 2) + 1;  // BUG bottomless
}

KERNEL bottomless(int* p, int n) { p[tid()] = descend(p, n); }

KERNEL wild_call(int* p, int n) {
  ((void (*)(int*))p)(p + n);  // BUG wild_call
}
