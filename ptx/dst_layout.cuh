// How the threads of a remap kernel cover dst. A thread has a few words or vectors
// of dst, a fixed step apart. It works out what belongs in them and stores each once.
#pragma once

#include "vector.cuh"

// DstLayout is dst, and where each thread starts in it. internal/ops/gpu/dst_layout.go fills it in.
//
// A thread's index in the grid is split into four coordinates, the fastest first:
//
//                  inner                  middle                outer              band
//   step across:   word within the band   column within a step  group of columns   range of rows
//   step along:    word within a step     piece of the band     column             range of rows
//
// "Word" is a vector in the kernels that move vectors. Bands are the slowest, so
// that a range of rows is finished in all columns while its part of src is in the cache.
struct DstLayout {
  char* base;
  u64 stride, length;            // bytes from one column to the next, and in a column
  u64 cols;
  u64 threads;                   // that have coordinates; the grid has a few more
  Divisor inner, middle, outer;  // the range of each coordinate
  u64 middleBytes, bandBytes;    // how far down the column one of each leads
  u64 step;                      // columns across, or bytes along
  u32 middleCols, outerCols;     // how many columns on one of each leads
  u32 startMask;                 // steps along a column count from its address with these bits cleared
  u32 padThreads;                // idle threads before the first, which align the stores of each warp
  u32 steps;                     // that a thread takes
  u32 across;                    // whether steps go across the columns, not along one
  u32 prefetchEnds;              // whether columns end in sectors that they share with a gap; see prefetch
  u32 index64;                   // whether Index must be u64; u32 halves the arithmetic
};

template <class Index>
INLINE Index thread_index() { return Index(blockIdx.x) * remapThreads + threadIdx.x; }

// Position is where a thread starts: at byte x of column j.
template <class Index>
struct Position {
  Index x, j;

  INLINE Position(const DstLayout& dst, u32 unit) {
    // Idle threads, at either end of the grid, get the band after the last, which is outside dst.
    Index band = min(thread_index<Index>() - dst.padThreads, Index(dst.threads));
    Index inner = dst.inner.divmod(band), middle = dst.middle.divmod(band), outer = dst.outer.divmod(band);
    x = inner * unit + middle * Index(dst.middleBytes) + band * Index(dst.bandBytes);
    j = middle * dst.middleCols + outer * dst.outerCols;
  }

  template <class Other>
  INLINE Position(Position<Other> at) : x(at.x), j(at.j) {}

  INLINE bool inside(const DstLayout& dst) const { return x < Index(dst.length) + dst.startMask && j < Index(dst.cols); }
};

// locate returns a thread's position in 64 bits, having divided in 32 bits if it can.
INLINE Position<u64> locate(const DstLayout& dst, u32 unit) {
  return dst.index64 ? Position<u64>(dst, unit) : Position<u64>(Position<u32>(dst, unit));
}

// prefetch_ends prefetches both ends of the column at p. All threads that step along it call this, and the first acts.
template <class Index>
INLINE void prefetch_ends(const DstLayout& dst, Position<Index> at, const char* p) {
  if (dst.prefetchEnds && at.x == 0) prefetch(p), prefetch(p + dst.length - 1);
}

// prefetch_steps prefetches p in every step-th of count columns. It is for a thread that steps across their ends.
INLINE void prefetch_steps(const char* p, u64 stride, u32 step, u32 count) {
#pragma unroll 1
  for (u32 i = 0; i < count; i += step, p += step * stride) prefetch(p);
}

// scaled returns index * stride. Where Index is u32 the strides fit it too, and this is one instruction.
template <class Index>
INLINE u64 scaled(Index index, u64 stride) { return u64(index) * Index(stride); }

// move_steps moves a thread's words, with all of their loads in flight before the first store.
template <class Word, int Steps, class Fetch, class Store>
INLINE void move_steps(Fetch fetch, Store store) {
  Register<Word> words[Steps];
#pragma unroll
  for (int i = 0; i < Steps; i++) words[i] = fetch(i);
#pragma unroll
  for (int i = 0; i < Steps; i++) store(i, words[i]);
}

// wordSteps is how many words a thread moves.
template <class Word>
constexpr int wordSteps = sizeof(Word) == 1   ? wordSteps1
                          : sizeof(Word) == 2 ? wordSteps2
                          : sizeof(Word) == 4 ? wordSteps4
                          : sizeof(Word) == 8 ? wordSteps8
                                              : wordSteps16;

// REMAP_KERNEL makes a kernel of body(Args), with few enough registers for that many blocks on a multiprocessor.
#define REMAP_KERNEL(name, Args, blocks, body) \
  extern "C" __global__ void __launch_bounds__(remapThreads, blocks) name(Args args) { body(args); }

// WORD_KERNELS makes a kernel of body<Word>(Args) for each width.
#define WORD_KERNELS(name, Args, body)       \
  REMAP_KERNEL(name##_1, Args, 4, body<u8>)   \
  REMAP_KERNEL(name##_2, Args, 4, body<u16>)  \
  REMAP_KERNEL(name##_4, Args, 4, body<u32>)  \
  REMAP_KERNEL(name##_8, Args, 4, body<u64>)  \
  REMAP_KERNEL(name##_16, Args, 4, body<Vector>)
