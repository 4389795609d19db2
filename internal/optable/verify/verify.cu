// The kernels of package verify. They are kept simple, so that they are easy to trust: one element for each
// thread, and no tricks to avoid division.

using i64 = long long;
using u64 = unsigned long long;

// Axis is that of map.go.
struct Axis {
  i64 len, dst, src, block, kept, shift, period, reversed, indexed;
};

// Job is a Map, and the elements to check.
struct Job {
  i64 elem, dst, src, rank, first, end;
  u64 from, poison;
};

constexpr i64 zeroed = -1, untouched = -2;

static __device__ i64 thread() { return i64(blockIdx.x) * blockDim.x + threadIdx.x; }
static __device__ i64 threads() { return i64(gridDim.x) * blockDim.x; }

static __device__ u64 word(u64 pattern, i64 n) {
  constexpr u64 odd = 0x9e3779b97f4a7c15;
  u64 x = (pattern + n) * odd;
  x = (x ^ x >> 32) * odd;
  return x ^ x >> 32;
}

static __device__ i64 origin(const Axis* axes, int rank, const unsigned* indices, i64 at) {
  if (at < 0) return untouched;
  i64 from = 0;
  bool zero = false;
#pragma unroll 1
  for (int k = rank - 1; k >= 0; k--) {
    const Axis& a = axes[k];
    i64 i = at / a.dst;
    at -= i * a.dst;
    if (i >= a.len) return untouched;
    if (a.block) {
      zero |= i % a.block >= a.kept;
      i = i / a.block * a.kept + i % a.block;
    }
    i += a.shift;
    if (a.period) i %= a.period;
    if (a.reversed) i = __brevll(i) >> (64 - a.reversed);
    if (a.indexed) i = indices[i];
    from += i * a.src;
  }
  return zero ? zeroed : from;
}

// fill writes the first n words of a pattern.
extern "C" __global__ void fill(u64* words, size_t n, u64 pattern) {
  for (i64 i = thread(); i < n; i += threads()) words[i] = word(pattern, i);
}

// search lowers *wrong to the first element that is not what it should be.
extern "C" __global__ void search(Job job, const Axis* axes, const unsigned* indices, const unsigned char* mem, i64* wrong) {
  for (i64 at = job.first + thread(); at < job.end; at += threads()) {
    i64 from = origin(axes, job.rank, indices, at), here = job.dst + at * job.elem;
    i64 offset = from < 0 ? here : job.src + from * job.elem;
    u64 pattern = from < 0 ? job.poison : job.from;
#pragma unroll 1
    for (u64 b = 0; b < job.elem; b++) {
      unsigned char want = from == zeroed ? 0 : word(pattern, (offset + b) / 8) >> (offset + b) % 8 * 8;
      if (mem[here + b] != want) {
        atomicMin(wrong, at);
        return;
      }
    }
  }
}
