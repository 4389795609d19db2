// Kernels driven by their destination: a thread owns a few words or vectors of
// dst, a fixed step apart, works out what belongs in them and stores each once.
#pragma once

#include "vector.cuh"

constexpr int targetThreads = 256;

// Target is dst, and how threads cover it; ops/target.go lays them out.
//
// A thread's number has four digits. The first is its lane, the last its band
// of every column. Between them, threads that step across the columns have a
// column and a group of columns, and those that step along one have a piece of
// the column and the column.
struct Target {
  char* base;
  u64 stride, length;  // bytes from one column to the next, and in a column
  u64 cols;
  u64 threads;
  Divisor lanes, middle, upper;
  u64 middleBytes, bandBytes;
  u64 step;  // columns across, or bytes along
  u32 middleCols, upperCols;
  u32 mask;  // steps along a column count from the address below it that has these bits clear
  u32 lead;  // spare threads before the first, which line the stores of warps up with memory
  u32 steps;
  u32 across;
  u32 ragged;  // whether columns end in sectors that they share with a gap
  u32 wide;  // whether Index must be u64; u32 halves the arithmetic
};

template <class Index>
INLINE Index thread_number() { return Index(blockIdx.x) * targetThreads + threadIdx.x; }

// Place is where a thread starts: at byte x of column j.
template <class Index>
struct Place {
  Index x, j;

  INLINE Place(const Target& dst, u32 unit) {
    // Spare threads, at either end, get the band after the last.
    Index band = min(thread_number<Index>() - dst.lead, Index(dst.threads));
    Index lane = dst.lanes.take(band), middle = dst.middle.take(band), upper = dst.upper.take(band);
    x = lane * unit + middle * Index(dst.middleBytes) + band * Index(dst.bandBytes);
    j = middle * dst.middleCols + upper * dst.upperCols;
  }

  template <class Narrow>
  INLINE Place(Place<Narrow> at) : x(at.x), j(at.j) {}

  INLINE bool inside(const Target& dst) const { return x < Index(dst.length) + dst.mask && j < Index(dst.cols); }
};

// locate is for kernels that go on in 64 bits.
INLINE Place<u64> locate(const Target& dst, u32 unit) {
  return dst.wide ? Place<u64>(dst, unit) : Place<u64>(Place<u32>(dst, unit));
}

// prefetch_ends is called by the threads that step along the column at p. The first of them does it.
template <class Index>
INLINE void prefetch_ends(const Target& dst, Place<Index> at, const char* p) {
  if (dst.ragged && at.x == 0) prefetch(p), prefetch(p + dst.length - 1);
}

// prefetch_steps is for a thread at the end of columns: it prefetches so many, stride bytes apart.
INLINE void prefetch_steps(const char* p, u64 stride, u32 step, u32 count) {
#pragma unroll 1
  for (u32 i = 0; i < count; i += step, p += step * stride) prefetch(p);
}

// scaled returns index * stride. A narrow target has narrow strides, and then that is one instruction.
template <class Index>
INLINE u64 scaled(Index index, u64 stride) { return u64(index) * Index(stride); }

// move_steps moves a thread's words, with all of their loads in flight before the first store.
template <class Word, int Steps, class Fetch, class Store>
INLINE void move_steps(Fetch fetch, Store store) {
  Held<Word> words[Steps];
#pragma unroll
  for (int i = 0; i < Steps; i++) words[i] = fetch(i);
#pragma unroll
  for (int i = 0; i < Steps; i++) store(i, words[i]);
}

// wordSteps is how many words a thread moves: enough in flight to hide the
// latency of memory, and few enough for its registers.
template <class Word>
constexpr int wordSteps = sizeof(Word) <= 2 ? 16 : sizeof(Word) == 4 ? 12 : 4;

#define TARGET_KERNEL(name, Args, blocks, body) \
  extern "C" __global__ void __launch_bounds__(targetThreads, blocks) name(Args args) { body(args); }

// WORD_KERNELS makes a kernel of body<Word>(Args) for each width.
#define WORD_KERNELS(name, Args, body)       \
  TARGET_KERNEL(name##_1, Args, 4, body<u8>)   \
  TARGET_KERNEL(name##_2, Args, 4, body<u16>)  \
  TARGET_KERNEL(name##_4, Args, 4, body<u32>)  \
  TARGET_KERNEL(name##_8, Args, 4, body<u64>)  \
  TARGET_KERNEL(name##_16, Args, 4, body<Vector>)
