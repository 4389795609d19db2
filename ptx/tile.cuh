// Kernels that reorder through shared memory. A block reads runs of src into a
// tile and writes runs of dst from it, both in aligned vectors, whatever the
// element size and wherever the runs start.
//
// The tile keeps the misalignment that the bytes had in src: its pitch equals
// src's stride modulo 16. So vectors go in unshifted, and byte x of run r is
// still simply at origin + r * pitch + x.
#pragma once

#include "element.cuh"

// TileSide is how a block's threads cover the tile's runs in dst or in src. The
// threads form a rectangle, one thread to a vector, that is width vectors wide.
// It steps either across the runs or along them, which costs a few additions:
//
//   run 0   t0 t1 t2            run 0   t0 t1 | t0 t1 | t0 t1
//   run 1   t3 t4 t5            run 1   t2 t3 | t2 t3 | t2 t3
//           --------            run 2   t4 t5 | t4 t5 | t4 t5
//   run 2   t0 t1 t2
//   run 3   t3 t4 t5
struct TileSide {
  u64 stride;               // bytes from one run to the next
  u64 jump;                 // extra bytes after every bundle runs, where the runs lie along two axes
  u64 step;                 // bytes from one position of the rectangle to the next
  SmallDivisor bundle, width;
  u32 threads;              // in the rectangle
  u32 stepRuns, stepBytes;  // the step across and along; one is 0
  u32 bytes;                // in the aligned vectors that can hold a run

  INLINE u64 offset(u32 r) const { return r * stride + bundle.quotient(r) * jump; }
};

// TileLayout is a tile in dst, in src and in shared memory.
struct TileLayout {
  TileSide dst, src;
  SmallDivisor size;  // bytes in an element
  u32 pitch;          // bytes from one run to the next in shared memory
  u32 cutMask;        // runs of dst are cut at addresses that have these bits clear
  u32 partialEnds;    // whether the ends of dst may cut vectors or sectors
  // Whether runs of dst end in sectors that they share with a gap, and so a block prefetches those: before it reads its tile, or as it writes.
  u32 prefetchEarly, prefetchLate;
};

// Extent is bytes [lo, hi) of each of a tile's runs, counted from the run's start.
struct Extent {
  int lo, hi;
};

// Cursor is a thread's place in the rectangle: byte x of run r, at address p.
struct Cursor {
  u64 p;
  u32 r, x;

  INLINE Cursor(const TileSide& side, const char* first) {
    r = side.width.quotient(threadIdx.x), x = 16 * (threadIdx.x - r * side.width.value);
    p = u64(first) + side.offset(r) + x;
    if (threadIdx.x >= side.threads) x = side.bytes;
  }

  INLINE bool inside(const TileSide& side, u32 runs) const { return r < runs && x < side.bytes; }

  INLINE void step(const TileSide& side) {
    p += side.step, r += side.stepRuns, x += side.stepBytes;
    asm("" : "+l"(p), "+r"(r), "+r"(x));  // or nvcc keeps multiples of the step, in registers that the loads need
  }
};

// block_index is blockIdx.x, read anew at each call. What follows from it can so be worked out again once a tile is read, and need not be
// kept meanwhile: the loads want all the registers, and a value that spills costs a twentieth of the speed.
INLINE u32 block_index() {
  u32 block;
  asm volatile("mov.u32 %0, %%ctaid.x;" : "=r"(block));
  return block;
}

// origin returns the shared address of a tile whose first run starts at p in src.
INLINE u32 origin(const char* p) { return tile_start() + tileFrontMargin + misalignment(p); }

// Edge is the vector that one end of an extent of src falls in, for the run at start.
// Handling edges separately keeps the loop over whole vectors short and uniform.
struct Edge {
  int x;       // where the vector is in the run
  int lo, hi;  // its bytes that are in the extent; none if the end does not cut it

  INLINE Edge(const char* start, Extent extent, bool end) {
    int at = end ? extent.hi : extent.lo;
    x = at - misalignment(start + at);
    lo = max(extent.lo - x, 0), hi = min(extent.hi - x, 16);
    // A vector that both ends cut is handled with the start.
    if (x == at || end && lo) hi = 0;
  }
};

// read_vectors is the part of read_tile for vectors that readable covers whole.
template <class Element, class Address>
INLINE void read_vectors(const TileLayout& t, const char* src, u32 runs, int length, Extent readable, Address address) {
  u32 whole = max(min(length, readable.hi - 15) - readable.lo, 0);
#pragma unroll 1
  for (Cursor w(t.src, src); w.inside(t.src, runs);) {
    Vector vectors[tileLoads];
    u32 addresses[tileLoads], any = 0;
#pragma unroll
    for (int i = 0; i < tileLoads; i++, w.step(t.src)) {
      int x = w.x - (u32(w.p) & 15);
      any |= addresses[i] = w.r < runs && u32(x - readable.lo) < whole ? address(w.r) + x : 0;
      vectors[i] = load_or_leave(reinterpret_cast<const char*>(w.p & ~15ULL), addresses[i]);
    }
    // The branch keeps ptxas from moving the first stores up, where the later loads would wait for them.
    if (!any) continue;
#pragma unroll
    for (int i = 0; i < tileLoads; i++) Element::put(addresses[i], vectors[i], addresses[i]);
  }
}

// read_edges is the part of read_tile for the other vectors.
template <class Element, class Address>
INLINE void read_edges(const TileLayout& t, const char* src, u32 runs, int length, Extent readable, Address address) {
  if (readable.lo < -15 && readable.hi > length + 15) return;
#pragma unroll 1
  for (u32 n = threadIdx.x; n < 2 * runs; n += blockDim.x) {
    const char* start = src + t.src.offset(n / 2);
    Edge edge(start, readable, n % 2);
    if (edge.lo < edge.hi && edge.x > -16 && edge.x < length) Element::put(address(n / 2) + edge.x, load_part(start + edge.x, edge.lo, edge.hi));
  }
}

// read_tile puts the first length bytes of each run r of src at address(r). It
// may read whatever readable covers.
template <class Element, class Address>
INLINE void read_tile(const TileLayout& t, const char* src, u32 runs, int length, Extent readable, Address address) {
  read_vectors<Element>(t, src, runs, length, readable, address);
  read_edges<Element>(t, src, runs, length, readable, address);
}

// prefetch_ends prefetches the sectors that runs of dst share with gaps. A block calls it before it reads its tile, and may again, late, before it writes.
INLINE void prefetch_ends(const TileLayout& t, const char* dst, u32 runs, Extent writable, bool late = false) {
  int x = threadIdx.x % 2 ? writable.hi - 1 : writable.lo;
  if (!(late ? t.prefetchLate : t.prefetchEarly) || x < 0 || x >= int(t.dst.bytes)) return;
#pragma unroll 1
  for (u32 r = threadIdx.x / 2; r < runs; r += blockDim.x / 2) prefetch(dst + t.dst.offset(r) + x);
}

// write_edges is the part of write_runs for vectors that are cut. Each lane keeps to one word of the first or the last 16 bytes
// of the runs, so that a warp makes one store for both ends: the cache is slow at parts of a sector.
template <class Word, class WordAt>
INLINE void write_edges(const TileLayout& t, char* dst, u32 runs, Extent writable, WordAt wordAt) {
  constexpr u32 lanes = 32 / sizeof(Word);
  int byte = threadIdx.x % lanes * sizeof(Word), x = byte < 16 ? writable.lo + byte : writable.hi - 32 + byte;
  if (x < writable.lo + (byte & 16) || x >= min(writable.hi, int(t.dst.bytes)) || x < -int(t.cutMask)) return;
  u32 whole = max(writable.hi - 15 - writable.lo, 0);
  bool prefetches = t.prefetchLate && (x == writable.lo || x + int(sizeof(Word)) == writable.hi);
#pragma unroll 1
  for (u32 r = threadIdx.x / lanes; r < runs; r += blockDim.x / lanes) {
    char* start = dst + t.dst.offset(r);
    prefetch(start + x, prefetches);
    bool cut = x - misalignment(start + x) - writable.lo >= whole, own = x + misalignment(start, t.cutMask) < t.dst.bytes;
    if (cut && own) store<Word>(start + x, wordAt(r, x));
  }
}

// write_runs writes the runs of dst. For each it rounds the start down by t.cutMask, and writes t.dst.bytes
// from there, as far as writable covers them. vectorAt(r, x) and wordAt(r, x) give what belongs at byte x of run r.
template <class Word, class VectorAt, class WordAt>
INLINE void write_runs(const TileLayout& t, char* dst, u32 runs, Extent writable, VectorAt vectorAt, WordAt wordAt) {
  if (t.partialEnds) write_edges<Word>(t, dst, runs, writable, wordAt);
  u32 whole = max(writable.hi - 15 - writable.lo, 0);
#pragma unroll 1
  for (Cursor w(t.dst, dst); w.inside(t.dst, runs); w.step(t.dst)) {
    u32 shift = (u32(w.p) - w.x) & t.cutMask;
    int x = w.x - shift;
    if (u32(x - writable.lo) < whole) store<Vector>(reinterpret_cast<char*>(w.p - shift), vectorAt(w.r, x));
  }
}

// write_tile is write_runs for runs of elements. Element e of run r is at where(r, e)
// in the tile, counting from haloBytes before the run's start.
template <class Element, class Where>
INLINE void write_tile(const TileLayout& t, char* dst, u32 runs, Extent writable, int haloBytes, Where where) {
  write_runs<typename Element::Word>(
      t, dst, runs, writable, [&](u32 r, int x) { return Element::gather(t.size, [&](u32 e) { return where(r, e); }, x + haloBytes); },
      [&](u32 r, int x) { return gather_word<Element>(t.size, [&](u32 e) { return where(r, e); }, x + haloBytes); });
}
