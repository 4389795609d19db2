// Correct kernels that come close to what the checks look for. Each fills out[i]
// for thread i of the grid, from in[i] = i.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <stdio.h>

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;

#define KERNEL(name) extern "C" __global__ void name(int* out, const int* in, int* scratch)

__device__ int tid() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL(early_exit) {
  __shared__ int s[40];
  if (threadIdx.x >= 40) return;
  s[threadIdx.x] = in[tid()];
  __syncthreads();
  out[tid()] = s[39 - threadIdx.x];
}

KERNEL(raised_flag) {
  __shared__ int found;
  if (threadIdx.x == 0) found = 0;
  __syncthreads();
  if (in[tid()] % 7 == 0) found = 1, atomicOr(scratch, 1);
  __syncthreads();
  out[tid()] = found + 2 * __syncthreads_count(threadIdx.x % 4 == 0) + 1000 * __syncthreads_and(threadIdx.x > 0);
}

KERNEL(half_warps) {
  __shared__ int s[96];
  auto tile = cg::tiled_partition<16>(cg::this_thread_block());
  s[threadIdx.x] = in[tid()];
  tile.sync();
  out[tid()] = cg::reduce(tile, s[threadIdx.x ^ 1], cg::plus<int>());
}

KERNEL(discarded_shuffle) {
  int lane = threadIdx.x % 32, n = scratch[0] + 20, v = in[tid()];
  if (lane >= n) return;
  for (int step = 16; step > 0; step /= 2) {
    int other = __shfl_down_sync(~0u, v, step);
    if (lane + step < n) v += other;
  }
  out[tid()] = v;
}

KERNEL(meet_across_branches) {
  int v = in[tid()];
  if (v % 2) {
    atomicAdd(scratch, 1);
    out[tid()] = __shfl_xor_sync(~0u, v, 1);
  } else {
    out[tid()] = 100 * __shfl_xor_sync(~0u, 2 * v, 1);
  }
}

KERNEL(reconverge) {
  int v = 0;
  for (int i = 0; i < in[tid()] % 5; i++)
    if (__builtin_expect(in[i] == 2, 0)) atomicAdd(scratch, 1); else v += in[i];
  out[tid()] = v + __popc(__activemask());
}

KERNEL(shared_lock) {
  __shared__ int lock, total;
  if (threadIdx.x == 0) lock = total = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {}
  __threadfence_block();
  total += in[tid()];
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  out[tid()] = total;
}

// Each block waits for the next to finish, so all must be in flight.
KERNEL(wait_for_later_block) {
  __shared__ int after;
  if (threadIdx.x == 0) {
    after = 0;
    if (blockIdx.x + 1 < gridDim.x) {
      cuda::atomic_ref<int, cuda::thread_scope_device> next(scratch[blockIdx.x + 1]);
      while (next.load(cuda::memory_order_acquire) == 0) {}
      after = out[tid() + blockDim.x];
    }
  }
  __syncthreads();
  out[tid()] = after + 1;
  __syncthreads();
  if (threadIdx.x == 0) cuda::atomic_ref<int, cuda::thread_scope_device>(scratch[blockIdx.x]).store(1, cuda::memory_order_release);
}

KERNEL(look_back) {
  using Scan = cub::BlockScan<int, 96>;
  __shared__ Scan::TempStorage temp;
  __shared__ int before;
  int v, total;
  Scan(temp).InclusiveSum(in[tid()], v, total);
  if (threadIdx.x == 0) {
    volatile int* sums = scratch;
    int sum = 0;
    while (blockIdx.x > 0 && (sum = sums[blockIdx.x - 1]) == 0) {}
    sums[blockIdx.x] = sum + total;
    before = sum;
  }
  __syncthreads();
  out[tid()] = before + v;
}

KERNEL(grid_sync) {
  auto grid = cg::this_grid();
  scratch[tid()] = in[tid()];
  grid.sync();
  int v = scratch[grid.size() - 1 - tid()];
  grid.sync();
  scratch[tid()] = 2 * v;
  grid.sync();
  out[tid()] = scratch[(tid() + 100) % grid.size()];
}

KERNEL(named_barriers) {
  __shared__ int s[32];
  if (threadIdx.x < 32) {
    s[threadIdx.x] = in[tid()];
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else if (threadIdx.x >= 64) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[tid()] = s[threadIdx.x - 64];
  }
}

KERNEL(pipelined) {
  __shared__ int s[2][96];
  auto pipe = cuda::make_pipeline();
  for (int stage = 0; stage < 2; stage++) {
    pipe.producer_acquire();
    cuda::memcpy_async(&s[stage][threadIdx.x], in + (stage ? threadIdx.x : tid()), sizeof(int), pipe);
    pipe.producer_commit();
  }
  for (int stage = 0; stage < 2; stage++) {
    pipe.consumer_wait();
    __syncthreads();
    out[tid()] += s[stage][95 - threadIdx.x];
    pipe.consumer_release();
  }
}

KERNEL(async_barrier) {
  __shared__ alignas(16) int s[96];
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&ready, block.size());
  block.sync();
  cuda::memcpy_async(block, s, in + blockIdx.x * 96, sizeof s, ready);
  ready.arrive_and_wait();
  int v = s[95 - threadIdx.x];
  ready.arrive_and_wait();
  s[threadIdx.x] = v + 1;
  ready.arrive_and_wait();
  out[tid()] = s[95 - threadIdx.x];
}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

struct Shape {
  __device__ virtual int area(int side) const = 0;
};
struct Square : Shape {
  __device__ int area(int side) const override { return side * side; }
};
struct Strip : Shape {
  int width = 3;
  __device__ int area(int side) const override { return side * width; }
};

__device__ int negate(int n) { return -n; }
__device__ int (*functions[2])(int) = {fibonacci, negate};

KERNEL(calls) {
  int v = in[tid()];
  Square square;
  Strip strip;
  const Shape* shapes[] = {&square, &strip};
  out[tid()] = functions[v / 2 % 2](v % 9) + 100 * shapes[v % 2]->area(v);
}

struct Pair {
  short a;
  long long b;
};
__device__ __noinline__ Pair swap(Pair p) { return {(short)p.b, p.a}; }
__constant__ short primes[] = {2, -3, 5, -7};
__device__ const short* last_prime = &primes[3];

KERNEL(variables) {
  int v = in[tid()], local[5];
  for (int i = 0; i < 5; i++) local[(i + v) % 5] = i;
  Pair p = swap({primes[v % 4], v});
  switch (v % 6) {
    case 0: out[tid()] = p.a; break;
    case 1: out[tid()] = p.b; break;
    case 2: out[tid()] = *last_prime; break;
    case 3: out[tid()] = local[scratch[0]]; break;
    case 4: out[tid()] = __half2int_rn(__hfma(__int2half_rn(v % 32), 3.f, 1.f)); break;
    case 5: out[tid()] = (int)__bfloat162float(__float2bfloat16_rz(v)); break;
  }
}

KERNEL(math) {
  double x = in[tid()] + 1;
  out[tid()] = lrint(exp(log(x))) + lrintf(powf(sqrtf(x), 2)) + lrint(sin(x) * sin(x) + cos(x) * cos(x));
}

KERNEL(print) {
  if (threadIdx.x == 1) printf("block %d: %s %5.2f %#llx %c\n", blockIdx.x, "at", in[tid()] / 4.f, 1ull << 40, 'a' + blockIdx.x);
}
