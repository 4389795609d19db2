// Bugs that only a strict launch finds. Each PAIR makes two kernels: NAME has the bug, and NAME_fixed does not.
// They run as 4 blocks of 64 threads. in[i] is i, out and scratch are zeros, and nothing has written fresh.
// The comments mark the lines that a report must give.
#include <cuda_pipeline.h>

#define PARAMS int *out, const int *in, int *scratch, int *fresh
#define PAIR(name)                                                                                  \
  template <bool bug>                                                                               \
  __device__ __forceinline__ void name##_body(PARAMS);                                              \
  extern "C" __global__ void name(PARAMS) { name##_body<true>(out, in, scratch, fresh); }           \
  extern "C" __global__ void name##_fixed(PARAMS) { name##_body<false>(out, in, scratch, fresh); }  \
  template <bool bug>                                                                               \
  __device__ __forceinline__ void name##_body(PARAMS)

#define I int(blockIdx.x * blockDim.x + threadIdx.x)
#define X int(threadIdx.x)
#define B int(blockIdx.x)

// Races on global memory.

PAIR(between_lanes) {
  scratch[I] = in[I];  // BUG between_lanes
  if (!bug) __syncwarp();
  out[I] = scratch[I ^ 1];  // BUG between_lanes
}

PAIR(between_warps) {
  scratch[I] = in[I];  // BUG between_warps
  if (bug) __syncwarp(); else __syncthreads();
  out[I] = scratch[I ^ 32];  // BUG between_warps
}

PAIR(between_blocks) {
  scratch[I] = in[I];  // BUG between_blocks
  __syncthreads();
  out[I] = scratch[I ^ (bug ? 64 : 32)];  // BUG between_blocks
}

PAIR(lost_update) {
  if (X > 0) return;
  if (bug) *out += in[I];  // BUG lost_update
  else atomicAdd(out, in[I]);
}

PAIR(same_value) {
  if (in[I] % 64 != 7) return;
  if (bug) *out = 1;  // BUG same_value
  else atomicOr(out, 1);
}

PAIR(shared_word) {
  if (X > 0) return;
  if (bug) reinterpret_cast<short*>(out)[B / 2] |= 1 << B % 2 * 8;  // BUG shared_word
  else reinterpret_cast<char*>(out)[B] |= 1;
}

PAIR(block_atomic) {
  if (bug) atomicAdd_block(out, in[I]);  // BUG block_atomic
  else atomicAdd(out, in[I]);
}

// The last block to finish collects what all have left, and sets the counter back.
#define LAST_BLOCK(Partial, store, fence)                      \
  __shared__ bool last;                                        \
  Partial* partials = fresh;                                   \
  if (X == 0) {                                                \
    store;                                                     \
    fence;                                                     \
    last = atomicAdd(scratch, 1) == gridDim.x - 1;             \
  }                                                            \
  __syncthreads();                                             \
  if (last && X == 63) *scratch = 0;                           \
  if (last && X < gridDim.x) out[X] = partials[X]

PAIR(last_block) {
  LAST_BLOCK(int, partials[B] = in[I], if (!bug) __threadfence());  // BUG last_block
}

PAIR(last_block_volatile) {
  LAST_BLOCK(volatile int, partials[B] = in[I], if (!bug) __threadfence());  // BUG last_block_volatile
}

PAIR(block_fence) {
  LAST_BLOCK(int, partials[B] = in[I], bug ? __threadfence_block() : __threadfence());  // BUG block_fence
}

// Every thread leaves a value and runs the fence, and one takes the ticket for them all.
PAIR(ticket_too_early) {
  __shared__ bool last;
  fresh[I] = in[I];  // BUG ticket_too_early
  __threadfence();
  if (!bug) __syncthreads();
  if (X == 0) last = atomicAdd(scratch, 1) == gridDim.x - 1;
  __syncthreads();
  for (int b = 0; last && b < gridDim.x; b++) out[X] += fresh[64 * b + X];  // BUG ticket_too_early
}

// Each block waits for the sum of those before it, and passes it on with its own.
#define LOOK_BACK(Sum, after_flag, before_flag)                \
  volatile int* ready = scratch;                               \
  Sum* sums = fresh;                                           \
  if (X > 0) return;                                           \
  int sum = 0;                                                 \
  if (B > 0) {                                                 \
    while (ready[B - 1] == 0) {}                               \
    if (after_flag) __threadfence();                           \
    sum = sums[B - 1];                                         \
  }                                                            \
  out[B] = sum, sums[B] = sum + in[I];                         \
  if (before_flag) __threadfence();                            \
  ready[B] = 1

PAIR(look_back_release) {
  LOOK_BACK(int, true, !bug);  // BUG look_back_release
}

PAIR(look_back_acquire) {
  LOOK_BACK(int, !bug, true);  // BUG look_back_acquire
}

PAIR(look_back_volatile) {
  LOOK_BACK(volatile int, false, !bug);  // BUG look_back_volatile
}

PAIR(relaxed_flag) {
  if (B == 0) fresh[X] = in[X];  // BUG relaxed_flag
  __syncthreads();
  if (I == 0 && bug) asm volatile("st.relaxed.gpu.b32 [%0], 1;" ::"l"(scratch) : "memory");
  if (I == 0 && !bug) asm volatile("st.release.gpu.b32 [%0], 1;" ::"l"(scratch) : "memory");
  for (int ready = X; ready == 0;) asm volatile("ld.acquire.gpu.b32 %0, [%1];" : "=r"(ready) : "l"(scratch) : "memory");
  __syncthreads();
  out[I] = fresh[63 - X];  // BUG relaxed_flag
}

PAIR(spin_lock) {
  if (X % 32 > 0) return;
  while (atomicCAS(scratch, 0, 1) != 0) {}
  __threadfence();
  *out += in[I];  // BUG spin_lock
  if (!bug) __threadfence();
  atomicExch(scratch, 0);
}

// Uninitialised values.

PAIR(global_max) {
  if (!bug) fresh[I] = 0;
  int best = fresh[I];  // BUG global_max
  out[I] = max(best, in[I]);  // BUG global_max
}

PAIR(global_branch) {
  if (!bug || I != 70) fresh[I] = I % 2;
  __syncthreads();
  int odd = fresh[I ^ 1];  // BUG global_branch
  if (odd > 0) atomicAdd(out, 1);  // BUG global_branch
}

PAIR(global_address) {
  if (!bug || I != 70) fresh[I] = I;
  __syncthreads();
  // The mask keeps any value within bounds.
  out[I] = in[fresh[I ^ 1] & 255];  // BUG global_address
}

PAIR(shared_tail) {
  __shared__ int tile[64];
  if (X < 50) tile[X] = in[I];
  else if (!bug) tile[X] = 0;
  __syncthreads();
  int sum = tile[X];  // BUG shared_tail
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (X % 32 == 0) out[I / 32] = sum;  // BUG shared_tail
}

PAIR(shared_bins) {
  __shared__ int bins[4];
  if (!bug && X < 4) bins[X] = 0;
  __syncthreads();
  atomicAdd(&bins[in[I] % 4], 1);  // BUG shared_bins
  __syncthreads();
  out[I] = bins[X % 4];
}

PAIR(local_array) {
  int squares[16];
  for (int i = 0; i < in[bug ? 15 : 16]; i++) squares[i] = i * i;
  int square = squares[in[I] % 16];  // BUG local_array
  out[I] = square + 1;  // BUG local_array
}

// When it optimises, nvcc gives an unset variable a value of its own choice. So this one is in PTX.
PAIR(unset_variable) {
  int v;
  asm("{.reg .pred p; .reg .b32 v; setp.eq.s32 p, %3, 0; @p mov.b32 v, 0; setp.lt.s32 p, %2, 60; @p ld.b32 v, [%1]; mov.b32 %0, v;}"
      : "=r"(v) : "l"(in + I), "r"(X), "r"(int(bug)));
  out[I] = v + 1;  // BUG unset_variable
}

// Structs pass through shared memory whole, with their padding and a field that nothing wrote.
struct alignas(16) Record {
  char tag;
  short unused;
  int value;
  double weight;
};

PAIR(copied_field) {
  __shared__ int4 staged[64];
  Record* records = reinterpret_cast<Record*>(fresh);
  records[I].tag = 1, records[I].value = in[I];
  __syncthreads();
  staged[X] = reinterpret_cast<int4*>(records)[I ^ 1];  // BUG copied_field
  __syncthreads();
  reinterpret_cast<int4*>(scratch)[I] = staged[X ^ 1];
  const Record* r = reinterpret_cast<Record*>(staged) + X;
  out[I] = r->tag + r->value + (bug ? r->unused : 0);  // BUG copied_field
}

PAIR(async_copy) {
  __shared__ int tile[64];
  if (X < 60) fresh[I] = in[I];
  __pipeline_memcpy_async(&tile[X], &fresh[I], sizeof(int));  // BUG async_copy
  __pipeline_commit();
  __pipeline_wait_prior(0);
  int doubled = 2 * tile[X];
  out[I] = bug || X < 60 ? doubled : 0;  // BUG async_copy
}

// Order that is none.

PAIR(after_shuffle) {
  __shared__ int s[64];
  s[X] = in[I];  // BUG after_shuffle
  int first = __shfl_sync(~0u, X, 0);
  if (!bug) __syncwarp();
  out[I] = s[first];  // BUG after_shuffle
}

PAIR(after_vote) {
  __shared__ int s[64];
  s[X] = in[I];  // BUG after_vote
  int last = 31 - __clz(__ballot_sync(~0u, X % 32 < 10));
  if (!bug) __syncwarp();
  out[I] = s[X / 32 * 32 + last];  // BUG after_vote
}

PAIR(volatile_shared) {
  __shared__ volatile int s[64];
  s[X] = in[I];  // BUG volatile_shared
  if (!bug) __syncthreads();
  if (X >= 32) out[I] = s[X - 32];  // BUG volatile_shared
}

// One warp waits for another's flag, which is what volatile is for.
PAIR(volatile_handover) {
  __shared__ volatile int ready, value;
  if (X == 0) ready = 0;
  __syncthreads();
  if (X == 32) {
    value = in[I];  // BUG volatile_handover
    if (!bug) __threadfence_block();
    ready = 1;
  } else if (X == 0) {
    while (ready == 0) {}
    out[B] = value;  // BUG volatile_handover
  }
}

// The read-only cache.

PAIR(read_only_cache) {
  scratch[I] = in[I];  // BUG read_only_cache
  __syncthreads();
  out[I] = bug ? __ldg(&scratch[I ^ 32]) : scratch[I ^ 32];  // BUG read_only_cache
}

PAIR(next_row) {
  int next = __ldg(&scratch[(I + 1) % 256]);  // BUG next_row
  (bug ? scratch : out)[I] = next + in[I];  // BUG next_row
}
