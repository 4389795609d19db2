// Columns that repeat across dst. A span is some columns after which both the bytes and their alignment
// are the same again, so a thread puts one word together and stores it in several spans:
//
//   dst   |a b c .|. a b c|. . a b|c . . a|b c . .|a b c .|. a b c|. . a b|c . . a|b c . .|     3 bytes, and gaps of 2
//            t0      t1      t2      t3      t4      t0      t1      t2      t3      t4
//         '--------------- span 0 ----------------'--------------- span 1 ----------------'
#pragma once

#include "remap.cuh"

// Spans is dst, cut into spans. Threads cover a span as one range of addresses, or as one for each column if the gaps are wide.
struct Spans {
  char* base;
  u64 count;                   // of whole spans
  u64 step, rangeStep;         // bytes from one span to the next, and from one range
  Divisor threads;             // for a span, in whole warps
  Divisor rangeThreads;
  u32 ranges;                  // in a span
  Divisor stride;              // bytes from one column of a range to the next
  u32 length;                  // bytes in a column
  u32 rangeCols, restCols;     // columns in a range, and after the last whole span
  u32 steps;                   // spans that a thread writes
  u32 prefetchEnds;            // as in DstLayout
};

template <class Map>
struct SpansArgs {
  Spans dst;
  Map srcMap;
};

// LooseByte is a byte of a word that is cut, and where it goes.
struct LooseByte {
  char* p;
  u32 value;
  bool exists;
};

// LooseBytes deals the bytes of a warp's cut words out to its lanes, so that one store writes them all:
// the cache takes as long for a store of one byte as for that of a whole line.
struct LooseBytes {
  u32 count = 0;  // in the warp
  u8* list;       // for each, four times its lane plus its place in that lane's word

  // bytes has a bit for each of the thread's.
  INLINE LooseBytes(u32 bytes) {
    __shared__ u8 lists[3 * remapThreads];
    u32 lane = threadIdx.x % warpThreads;
    list = lists + 3 * (threadIdx.x - lane);
#pragma unroll
    for (u32 k = 0; k < 4; k++) {
      u32 lanes = __ballot_sync(~0u, bytes >> k & 1);
      if (bytes >> k & 1) list[count + __popc(lanes & (1u << lane) - 1)] = 4 * lane + k;
      count += __popc(lanes);
    }
    __syncwarp();
  }

  // take returns byte n, given where each thread's word goes.
  INLINE LooseByte take(u32 n, char* p, u32 word) const {
    u32 from = n < count ? list[n] : 0;
    return {reinterpret_cast<char*>(__shfl_sync(~0u, u64(p), from / 4)) + from % 4, __shfl_sync(~0u, word, from / 4) >> 8 * (from % 4), n < count};
  }
};

template <class Map>
INLINE void repeat_across(const Spans& dst, const Map& map) {
  u32 group = thread_index<u32>(), range = dst.threads.divmod(group), lane = dst.rangeThreads.divmod(range);
  u64 span = u64(group) * dst.steps;
  if (span > dst.count) return;  // as does the whole warp
  char* p = dst.base + range * dst.rangeStep;
  int first = 4 * lane - misalignment(p, sectorBytes - 1);  // so that a warp writes whole sectors
  p += span * dst.step + first;

  // own has a bit for each byte that is in dst, and ownInRest the same after the last whole span. ends has those that are next to a gap.
  u32 word = 0, own = 0, ownInRest = 0, ends = 0;
#pragma unroll
  for (int k = 0; k < 4; k++) {
    u32 j = max(first + k, 0), x = dst.stride.divmod(j);
    bool inside = first + k >= 0 && j < dst.rangeCols && x < dst.length;
    j += range * dst.rangeCols, inside &= range < dst.ranges;
    word |= map.template fetch<u8>(map.base + map.column(j, inside).offset + map.row(x, inside).offset, inside) << 8 * k;
    own |= inside << k, ownInRest |= (inside && j < dst.restCols) << k, ends |= (inside && (x == 0 || x + 1 == dst.length)) << k;
  }

  u32 spans = min(dst.count - span, u64(dst.steps));
  if (dst.prefetchEnds && ends) prefetch_steps(p + __ffs(ends) - 1, dst.step, 1, spans);
  if (spans < dst.steps) {
#pragma unroll
    for (int k = 0; k < 4; k++) store<u8>(p + spans * dst.step + k, word >> 8 * k, ownInRest >> k & 1);
  }

  LooseBytes loose(own == 15 ? 0 : own);
  bool whole = own == 15;
#pragma unroll 1
  for (u32 done = 0; done == 0 || done < loose.count; done += warpThreads, whole = false) {
    LooseByte byte = loose.take(done + threadIdx.x % warpThreads, p, word);
#pragma unroll 4
    for (u32 i = 0; i < spans; i++) store<u32>(p + i * dst.step, word, whole), store<u8>(byte.p + i * dst.step, byte.value, byte.exists);
  }
}
