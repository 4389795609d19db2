// A counting sort of a selection's indices into buckets, each a range of rows that the cache can hold:
//
//   list     7 1 4 0 6 2      rows 0 to 3 are the first bucket, and 4 to 7 the second
//   sorted   1 0 2 7 4 6
//   places   3 0 4 1 5 2      list[k] is sorted[places[k]]
//
// The order within a bucket may change from one launch to the next.
#include "select_source.cuh"

struct BucketArgs {
  SelectSource picks;   // its list may go on after the count that is sorted
  u32 *totals, *taken;  // for each bucket, and zero at first: how many indices it has, and how many blocks have given it so far
  u32 *sorted, *places;
  u32 count, buckets;
  u32 scale;            // buckets for each row, times 2^32

  INLINE u32 bucket(u32 row) const { return min(__umulhi(row, scale), buckets - 1); }
};

constexpr u32 blockIndices = bucketLoads * remapThreads;

// BlockIndices is a thread's share of the block's indices, and the rank of each among the block's in its bucket.
struct BlockIndices {
  u32 first, count, rows[bucketLoads], ranks[bucketLoads];

  static INLINE u32 place(int i) { return i * remapThreads + threadIdx.x; }

  // It leaves the block's count for each bucket in counts.
  INLINE BlockIndices(const BucketArgs& a, u32* counts) : first(blockIdx.x * blockIndices), count(min(a.count - first, blockIndices)) {
    if (threadIdx.x < maxBuckets) counts[threadIdx.x] = 0;
#pragma unroll
    for (int i = 0; i < bucketLoads; i++) rows[i] = a.picks.index(first + min(place(i), count - 1));
    __syncthreads();
#pragma unroll
    for (int i = 0; i < bucketLoads; i++) ranks[i] = place(i) < count ? atomicAdd(&counts[a.bucket(rows[i])], 1) : 0;
    __syncthreads();
  }
};

// count_buckets sets the totals.
INLINE void count_buckets(const BucketArgs& a) {
  __shared__ u32 counts[maxBuckets];
  BlockIndices own(a, counts);
  if (threadIdx.x < a.buckets) atomicAdd(&a.totals[threadIdx.x], counts[threadIdx.x]);
  a.picks.finish();
}

// sum_before returns sum plus the values of the lanes before this one, and adds those of all lanes to sum.
INLINE u32 sum_before(u32 value, u32& sum) {
  u32 upTo = value;
#pragma unroll
  for (u32 d = 1; d < warpThreads; d *= 2)
    if (u32 other = __shfl_up_sync(~0u, upTo, d); threadIdx.x >= d) upTo += other;
  u32 before = sum + upTo - value;
  sum += __shfl_sync(~0u, upTo, warpThreads - 1);
  return before;
}

// fill_buckets sorts a block's indices in shared memory, so that it writes one run to each bucket.
INLINE void fill_buckets(const BucketArgs& a) {
  __shared__ u32 counts[maxBuckets], tile[blockIndices];
  __shared__ u32 starts[maxBuckets], shifts[maxBuckets];  // where a bucket's run starts in the tile, and how much further on in sorted
  BlockIndices own(a, counts);
  if (threadIdx.x < warpThreads) {
    u32 inTile = 0, inAll = 0;
#pragma unroll 1
    for (u32 b = threadIdx.x; b - threadIdx.x < a.buckets; b += warpThreads) {
      u32 total = b < a.buckets ? a.totals[b] : 0, taken = b < a.buckets ? atomicAdd(&a.taken[b], counts[b]) : 0;
      starts[b] = sum_before(counts[b], inTile);
      shifts[b] = sum_before(total, inAll) + taken - starts[b];
    }
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < bucketLoads; i++) {
    if (own.place(i) >= own.count) break;
    u32 b = a.bucket(own.rows[i]), at = starts[b] + own.ranks[i];
    tile[at] = own.rows[i], a.places[own.first + own.place(i)] = shifts[b] + at;
  }
  __syncthreads();
#pragma unroll 4
  for (u32 at = threadIdx.x; at < own.count; at += remapThreads) a.sorted[shifts[a.bucket(tile[at])] + at] = tile[at];
}

REMAP_KERNEL(select_count_buckets, BucketArgs, 5, count_buckets)
REMAP_KERNEL(select_fill_buckets, BucketArgs, 4, fill_buckets)
