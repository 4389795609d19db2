// Kernels that reorder through shared memory. A block reads runs of src into a
// tile and writes runs of dst from it, both in aligned vectors, whatever the
// element size and wherever the runs start.
//
// The tile keeps the misalignment that the bytes had in src: its pitch equals
// src's stride modulo 16. So vectors go in unshifted, and byte x of run r is
// still simply at origin + r * pitch + x.
#pragma once

#include "element.cuh"

// Side is how a block's threads cover the tile's runs in dst or in src. They
// stand in a rectangle, width vectors wide, which steps either across the runs
// or along them. A step then costs a few additions.
struct Side {
  u64 stride;  // bytes from one run to the next
  u64 step;    // bytes from one position of the rectangle to the next
  SmallDivisor width;
  u32 threads;  // in the rectangle
  u32 stepRuns, stepBytes;
  u32 bytes;  // in the most vectors that a run has
};

struct Tile {
  Side dst, src;
  SmallDivisor size;  // bytes in an element
  u32 pitch;          // bytes from one run to the next in shared memory
  u32 mask;           // runs of dst are cut at addresses that have these bits clear
};

// Extent is bytes [lo, hi) of each of a tile's runs, counted from the run's start.
struct Extent {
  int lo, hi;
};

// Walker is a thread's place in the rectangle: byte x of run r, at address p.
struct Walker {
  u64 p;
  u32 r, x;

  INLINE Walker(const Side& side, const char* first) {
    r = side.width.quotient(threadIdx.x), x = 16 * (threadIdx.x - r * side.width.value);
    p = u64(first) + r * side.stride + x;
    if (threadIdx.x >= side.threads) x = side.bytes;
  }

  INLINE bool inside(const Side& side, u32 runs) const { return r < runs && x < side.bytes; }
  INLINE void step(const Side& side) { p += side.step, r += side.stepRuns, x += side.stepBytes; }
};

// each_edge calls part(r, p, x, lo, hi) for the vectors that an extent's two ends cut:
// bytes [lo, hi) of the one at address p, which is byte x of run r. Doing these
// apart, a thread to each, keeps the walk over whole vectors short and uniform.
template <class Part>
INLINE void each_edge(const Side& side, const char* first, u32 runs, Extent extent, Part part) {
#pragma unroll 1
  for (u32 n = threadIdx.x; n < 2 * runs; n += blockDim.x) {
    bool end = n >= runs;
    u32 r = end ? n - runs : n;
    const char* start = first + r * side.stride;
    int edge = end ? extent.hi : extent.lo, x = edge - misalignment(start + edge);
    int lo = max(extent.lo - x, 0), hi = min(extent.hi - x, 16);
    // A vector that both ends cut counts as the first's.
    if (x != edge && lo < hi && !(end && lo)) part(r, const_cast<char*>(start) + x, x, lo, hi);
  }
}

// origin is where a tile whose first run starts at p lies, past a margin for Bytes.
INLINE u32 origin(const char* p) { return tile_start() + 16 + misalignment(p); }

#ifndef US
#define US 8
#endif

// read_tile puts the first length bytes of each run r of src at place(r). It
// may read whatever readable covers.
template <class Element, class Place>
INLINE void read_tile(const Tile& t, const char* src, u32 runs, int length, Extent readable, Place place) {
  constexpr int inFlight = US;
  u32 whole = max(min(length, readable.hi - 15) - readable.lo, 0);
#pragma unroll 1
  for (Walker w(t.src, src); w.inside(t.src, runs);) {
    Vector vectors[inFlight];
    u32 places[inFlight];
#pragma unroll
    for (int i = 0; i < inFlight; i++, w.step(t.src)) {
      int x = w.x - (u32(w.p) & 15);
      places[i] = w.r < runs && u32(x - readable.lo) < whole ? place(w.r) + x : 0;
      vectors[i] = load<Vector>(reinterpret_cast<const char*>(w.p & ~15ULL), places[i]);
    }
#pragma unroll
    for (int i = 0; i < inFlight; i++)
      if (places[i]) Element::put(places[i], vectors[i]);
  }
  if (readable.lo < -15 && readable.hi > length + 15) return;
  each_edge(t.src, src, runs, readable, [&](u32 r, const char* p, int x, int lo, int hi) {
    if (x > -16 && x < length) Element::put(place(r) + x, load_part(p, lo, hi));
  });
}

// write_tile writes the runs of dst: of each, t.dst.bytes from the cut at or
// below its start, as far as writable covers them. Element e of run r is at
// where(r, e) in the tile, and lead bytes of elements come before the run's start.
template <class Element, class Where>
INLINE void write_tile(const Tile& t, char* dst, u32 runs, Extent writable, int lead, Where where) {
  auto gather = [&](u32 r, int x, int lo, int hi) {
    return Element::gather(t.size, [&](u32 e) { return where(r, e); }, x + lead, lo, hi);
  };
  u32 whole = max(writable.hi - 15 - writable.lo, 0);
#pragma unroll 1
  for (Walker w(t.dst, dst); w.inside(t.dst, runs); w.step(t.dst)) {
    u32 skew = (u32(w.p) - w.x) & t.mask;
    int x = w.x - skew;
    if (u32(x - writable.lo) < whole) store<Vector>(reinterpret_cast<char*>(w.p - skew), gather(w.r, x, 0, 16));
  }
  if (writable.lo < -int(t.mask) && writable.hi >= int(t.dst.bytes)) return;
  each_edge(t.dst, dst, runs, writable, [&](u32 r, char* p, int x, int lo, int hi) {
    if (x + misalignment(p - x, t.mask) < t.dst.bytes) store_part(p, gather(r, x, lo, hi), lo, hi);
  });
}
