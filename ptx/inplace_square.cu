// TransposeInPlace of a square: a block reads a tile and its mirror image into
// shared memory, and writes each into the other's place.
//
// Memory is accessed in aligned 32-bit words, whatever the element size. A
// thread keeps to one word of the columns and steps over a multiple of four
// columns, so its misalignment, and where it gathers from, are worked out once.
#include "divisor.cuh"

struct Square {
  char* base;
  u64 n;       // rows, and columns
  u64 stride;  // bytes from one column to the next
  // A block takes tile (i, i + d) of the tiles by tiles, wrapping round. Blocks
  // go through a group of i, then d, so that those in flight are neighbours on both sides.
  Divisor group, distances;
  SmallDivisor size;   // bytes in an element
  SmallDivisor width;  // threads along a column
  u32 depth;           // threads across the columns
  u32 tiles, side;
  u32 pitch;  // bytes from one column to the next in shared memory
};

extern __shared__ __align__(16) char shared[];

template <class T>
INLINE T& global(char* p) {
  __builtin_assume(__isGlobal(p));
  return *reinterpret_cast<T*>(p);
}

template <class T>
INLINE T& local(u32 at) { return *reinterpret_cast<T*>(shared + at); }

template <class T, class Step>
INLINE T advance(T& x, Step step) { return (x += step) - step; }

// in_batches calls put(n, get(n)) for every step-th n up to end: Batch gets at a time while there are that many,
// and then fewer. Loads with conditions would not all be in flight together.
template <int Batch, class Get, class Put>
INLINE void in_batches(u32 n, u32 end, u32 step, Get get, Put put) {
#pragma unroll 1
  for (; n + (Batch - 1) * step < end; n += Batch * step) {
    u32 values[Batch];
#pragma unroll
    for (int i = 0; i < Batch; i++) values[i] = get(n + i * step);
#pragma unroll
    for (int i = 0; i < Batch; i++) put(n + i * step, values[i]);
  }
  if constexpr (Batch > 1) in_batches<Batch / 2>(n, end, step, get, put);
}

// Unit is the largest type that divides both the elements and their addresses.
template <class Unit>
struct Tile {
  static constexpr u32 loose = sizeof(Unit) < 4 ? 3 : 0;  // the bits by which a column can be misaligned

  const Square& a;
  char* first;
  u32 cols, bytes;  // in a column
  u32 origin;       // in shared memory

  INLINE char* column(u32 j) const { return first + j * a.stride; }
  INLINE u32 skew(u32 j) const { return (u32(u64(first)) + j * u32(a.stride)) & loose; }

  // head is the bytes of column j before its first whole word.
  INLINE u32 head(u32 j) const { return -skew(j) & loose; }

  // place is where column j is in shared memory: as misaligned as it is in the matrix.
  INLINE u32 place(u32 j) const { return origin + j * a.pitch + ((skew(j) - j * a.pitch) & loose); }

  // across is the place of what belongs at byte x of the mirror tile's first column.
  INLINE u32 across(u32 x) const {
    u32 j = a.size.quotient(x);
    return place(j) + x - j * a.size.value;
  }

  // moveLoose calls put(j, x, get(j, x)) for the units that whole words leave out, and perhaps get for others.
  template <class Get, class Put>
  INLINE void moveLoose(Get get, Put put) const {
    constexpr u32 perEnd = 4 / sizeof(Unit), perColumn = 2 * perEnd;
    if (((u64(first) | a.stride | bytes) & loose) == 0) return;
    auto locate = [&](u32 n) {  // past the column if the unit is not loose
      u32 x = n % perEnd * sizeof(Unit), start = head(n / perColumn);
      if (n & perEnd) return start > bytes ? bytes : x + start + (bytes - start & ~3);
      return x < start ? x : bytes;
    };
    in_batches<4>(
        threadIdx.x, perColumn * cols, blockDim.x,
        [&](u32 n) { return get(n / perColumn, min(locate(n), bytes - u32(sizeof(Unit)))); },
        [&](u32 n, u32 unit) { if (locate(n) < bytes) put(n / perColumn, locate(n), unit); });
  }
};

#ifndef INFLIGHT
#define INFLIGHT 16
#endif

template <class Unit>
INLINE void read(const Tile<Unit>& t, u32 word, u32 first) {
  const Square& a = t.a;
#pragma unroll 1
  for (u32 x = t.head(first) + 4 * word; x + 4 <= t.bytes; x += 4 * a.width.value) {
    char* p = t.column(first) + x;
    u32 at = t.place(first) + x;
    in_batches<INFLIGHT>(
        first, t.cols, a.depth, [&](u32) { return global<u32>(advance(p, a.depth * a.stride)); },
        [&](u32, u32 w) { local<u32>(advance(at, a.depth * a.pitch)) = w; });
  }
  t.moveLoose([&](u32 j, u32 x) { return global<Unit>(t.column(j) + x); },
              [&](u32 j, u32 x, u32 unit) { local<Unit>(t.place(j) + x) = unit; });
}

template <class Unit>
INLINE void write(const Tile<Unit>& t, const Tile<Unit>& mirror, u32 word, u32 first) {
  constexpr int units = 4 / sizeof(Unit);
  const Square& a = t.a;
#pragma unroll 1
  for (u32 x = t.head(first) + 4 * word; x + 4 <= t.bytes; x += 4 * a.width.value) {
    char* p = t.column(first) + x;
    u32 from[units];
#pragma unroll
    for (int i = 0; i < units; i++) from[i] = mirror.across(x + i * sizeof(Unit));
    auto gather = [&](u32 j) {
      u32 w = 0;
#pragma unroll
      for (int i = 0; i < units; i++) w += u32(local<Unit>(from[i] + j * a.size.value)) << 32 / units * i;
      return w;
    };
    in_batches<4>(first, t.cols, a.depth, gather, [&](u32, u32 w) { global<u32>(advance(p, a.depth * a.stride)) = w; });
  }
  t.moveLoose([&](u32 j, u32 x) { return local<Unit>(mirror.across(x) + j * a.size.value); },
              [&](u32 j, u32 x, u32 unit) { global<Unit>(t.column(j) + x) = unit; });
}

template <class Unit>
INLINE void swap_tiles(const Square& a) {
  u32 block = blockIdx.x, i = a.group.take(block), d = a.distances.take(block);
  i += block * u32(a.group.value);
  // Half way round, (i, i + d) is the mirror image of an earlier tile once i is d or more.
  if (i >= (2 * d == a.tiles ? d : a.tiles)) return;
  u64 row = u64(i) * a.side, col = u64(i + d < a.tiles ? i + d : i + d - a.tiles) * a.side;
  u32 rows = min(a.n - row, u64(a.side)), cols = min(a.n - col, u64(a.side)), size = a.size.value;
  Tile<Unit> one = {a, a.base + col * a.stride + row * size, cols, rows * size, 0};
  Tile<Unit> other = {a, a.base + row * a.stride + col * size, rows, cols * size, (a.side * a.pitch + 3) & ~3};

  u32 first = a.width.quotient(threadIdx.x), word = threadIdx.x - first * a.width.value;
  read(one, word, first);
  if (d) read(other, word, first);
  __syncthreads();
  write(other, one, word, first);
  if (d) write(one, other, word, first);
}

extern "C" __global__ void __launch_bounds__(512, 3) inplace_square_1(Square a) { swap_tiles<u8>(a); }
extern "C" __global__ void __launch_bounds__(512, 3) inplace_square_2(Square a) { swap_tiles<u16>(a); }
extern "C" __global__ void __launch_bounds__(512, 3) inplace_square_4(Square a) { swap_tiles<u32>(a); }
