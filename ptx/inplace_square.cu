// TransposeInPlace of a square: a block reads a tile and its mirror image into
// shared memory, and writes each into the other's place.
//
// Memory is accessed in aligned 32-bit words, whatever the element size. A
// thread keeps to one word of columns that are equally misaligned, so where it
// gathers from is worked out once.
#include "divisor.cuh"

struct SquareArgs {
  char* base;
  u64 n;       // rows, and columns
  u64 stride;  // bytes from one column to the next
  u64 step;    // bytes from one of a thread's columns to the next
  // A block swaps tile (i, (i + d) % tiles) with its mirror image. Blocks go through a
  // group of i, then through d, so that those in flight are neighbours on both sides.
  Divisor group, distances;
  SmallDivisor size;   // bytes in an element
  SmallDivisor width;  // threads along a column
  SmallDivisor depth;  // threads across the columns
  u32 tiles, side;     // tiles along the matrix, and elements along a tile
  u32 pitch;           // bytes from one column to the next in shared memory
};

extern __shared__ __align__(16) char shared[];

template <class T>
INLINE T& global_at(char* p) {
  __builtin_assume(__isGlobal(p));
  return *reinterpret_cast<T*>(p);
}

template <class T>
INLINE T& shared_at(u32 at) { return *reinterpret_cast<T*>(shared + at); }

// Unit is the largest type that divides both the elements and their addresses. A thread has at most Steps columns.
template <class Unit_, int Steps>
struct SquareTile {
  using Unit = Unit_;
  static constexpr int steps = Steps;
  static constexpr u32 misalignMask = sizeof(Unit) < 4 ? 3 : 0;  // the bits by which a column can be misaligned
  static constexpr u32 edgeUnits = 8 / sizeof(Unit);      // units in the two words at a column's ends

  const SquareArgs& a;
  char* first;
  u32 cols;
  u32 bytes;   // in a column
  u32 origin;  // in shared memory

  INLINE char* column(u32 j) const { return first + j * a.stride; }
  INLINE u32 misalignment_of(u32 j) const { return (u32(u64(first)) + j * u32(a.stride)) & misalignMask; }

  // head is the bytes of column j before its first whole word.
  INLINE u32 head(u32 j) const { return -misalignment_of(j) & misalignMask; }

  // address is where column j is in shared memory: as misaligned as it is in the matrix.
  INLINE u32 address(u32 j) const { return origin + j * a.pitch + ((misalignment_of(j) - j * a.pitch) & misalignMask); }

  // address_of_row is where byte x of this tile's first row is in shared memory. That row becomes the mirror tile's first column.
  INLINE u32 address_of_row(u32 x) const {
    u32 j = a.size.quotient(x);
    return address(j) + x - j * a.size.value;
  }

  // edge_offset returns the offset in its column of edge unit n, where each column has edgeUnits of them.
  // It returns bytes for a unit that does not exist or is part of a whole word.
  INLINE u32 edge_offset(u32 n) const {
    u32 x = n % (edgeUnits / 2) * sizeof(Unit), start = head(n / edgeUnits);
    if (n / edgeUnits >= cols) return bytes;
    if (n & edgeUnits / 2) return start > bytes ? bytes : x + start + (bytes - start & ~3);
    return x < start ? x : bytes;
  }
};

// WholeWords is a thread's share of a tile, held in registers: one word of each of its columns.
// With fewer columns than steps it repeats the last, since loads with conditions are not all in flight together.
template <class Tile>
struct WholeWords {
  static constexpr int steps = Tile::steps;

  const Tile& t;
  u32 x, first, last;
  u32 values[steps];

  INLINE bool any() const { return first < t.cols && x + 4 <= t.bytes; }

  INLINE WholeWords(const Tile& t, u32 word, u32 first) : t(t), x(t.head(first) + 4 * word), first(first) {
    if (!any()) return;
    last = t.a.depth.quotient(t.cols - 1 - first);
    char* p = t.column(first) + x;
#pragma unroll
    for (u32 i = 0; i < steps; i++) values[i] = global_at<u32>(p + min(i, last) * t.a.step);
  }

  INLINE void to_shared() const {
    if (!any()) return;
    u32 at = t.address(first) + x, step = t.a.depth.value * t.a.pitch;
#pragma unroll
    for (u32 i = 0; i < steps; i++) shared_at<u32>(at + min(i, last) * step) = values[i];
  }
};

// EdgeUnits is a thread's share of the units before the first and after the last whole word of each column.
template <class Tile>
struct EdgeUnits {
  using Unit = typename Tile::Unit;
  // A block has at least one warp for every steps columns, so this many for each thread cover them all.
  static constexpr int count = Tile::misalignMask ? Tile::steps * Tile::edgeUnits / 32 : 0;

  const Tile& t;
  u32 values[count + 1];

  template <class Visit>
  static INLINE void each(const Tile& t, Visit visit) {
    if (((u64(t.first) | t.a.stride | t.bytes) & t.misalignMask) == 0) return;
#pragma unroll
    for (int i = 0; i < count; i++) {
      u32 n = threadIdx.x + i * blockDim.x, x = t.edge_offset(n);
      if (x < t.bytes) visit(i, n / t.edgeUnits, x);
    }
  }

  INLINE EdgeUnits(const Tile& t) : t(t), values{} {
    each(t, [&](int i, u32 j, u32 x) { values[i] = global_at<Unit>(t.column(j) + x); });
  }

  INLINE void to_shared() const {
    each(t, [&](int i, u32 j, u32 x) { shared_at<Unit>(t.address(j) + x) = values[i]; });
  }
};

// write_mirrored fills a tile from what shared memory holds of its mirror image.
template <class Tile>
INLINE void write_mirrored(const Tile& t, const Tile& mirror, u32 word, u32 first) {
  using Unit = typename Tile::Unit;
  constexpr int units = 4 / sizeof(Unit);
  const SquareArgs& a = t.a;
  auto unit = [&](u32 x, u32 j) -> u32 { return shared_at<Unit>(mirror.address_of_row(x) + j * a.size.value); };
  auto gather = [&](u32 x, u32 j) {
    u32 w = 0;
#pragma unroll
    for (int k = 0; k < units; k++) w += unit(x + k * sizeof(Unit), j) << 32 / units * k;
    return w;
  };
  char* column = t.column(first);
  u32 x = t.head(first) + 4 * word, j = first, depth = a.depth.value;
  if (units == 1 && (u64(t.first) | a.stride) & 127) {
    // The threads are rotated along the column so that each warp writes within one cache line.
#pragma unroll 2
    for (; j < t.cols; j += depth, column += a.step) {
      x = 4 * word - (u32(u64(column)) & 127), x = min(x, x + 4 * a.width.value);
      if (x < t.bytes) global_at<u32>(column + x) = gather(x, j);
    }
  } else if (x + 4 <= t.bytes) {
    char* p = column + x;
#pragma unroll 1
    for (; j + 3 * depth < t.cols; j += 4 * depth) {
      u32 words[] = {gather(x, j), gather(x, j + depth), gather(x, j + 2 * depth), gather(x, j + 3 * depth)};
#pragma unroll
      for (u32 w : words) global_at<u32>(p) = w, p += a.step;
    }
#pragma unroll 1
    for (; j < t.cols; j += depth, p += a.step) global_at<u32>(p) = gather(x, j);
  }
  EdgeUnits<Tile>::each(t, [&](int, u32 j, u32 x) { global_at<Unit>(t.column(j) + x) = unit(x, j); });
}

template <class Tile>
INLINE void swap_tiles(const SquareArgs& a) {
  u32 block = blockIdx.x, i = a.group.divmod(block), d = a.distances.divmod(block);
  i += block * u32(a.group.value);
  // Half way round, (i, i + d) is the mirror image of an earlier tile once i is d or more.
  if (i >= (2 * d == a.tiles ? d : a.tiles)) return;
  u64 row = u64(i) * a.side, col = u64(i + d < a.tiles ? i + d : i + d - a.tiles) * a.side;
  u32 rows = min(a.n - row, u64(a.side)), cols = min(a.n - col, u64(a.side)), size = a.size.value;
  Tile one = {a, a.base + col * a.stride + row * size, cols, rows * size, 0};
  Tile other = {a, a.base + row * a.stride + col * size, rows, cols * size, (a.side * a.pitch + 3) & ~3};

  u32 first = a.width.quotient(threadIdx.x), word = threadIdx.x - first * a.width.value;
  if (!d) other.cols = 0, other.origin = 0;  // on the diagonal, a tile is its own mirror image
  // All the loads are in flight together.
  WholeWords<Tile> words[] = {{one, word, first}, {other, word, first}};
  EdgeUnits<Tile> edges[] = {one, other};
  words[0].to_shared(), words[1].to_shared(), edges[0].to_shared(), edges[1].to_shared();
  __syncthreads();
  write_mirrored(one, other, word, first);
  write_mirrored(other, one, word, first);
}

#define SQUARE_KERNEL(name, Unit, steps, blocks) \
  extern "C" __global__ void __launch_bounds__(maxSquareThreads, blocks) name(SquareArgs a) { swap_tiles<SquareTile<Unit, steps>>(a); }

SQUARE_KERNEL(inplace_square_1, u8, squareSteps, 1)
SQUARE_KERNEL(inplace_square_2, u16, squareSteps, 1)
SQUARE_KERNEL(inplace_square_4, u32, squareSteps, 1)
SQUARE_KERNEL(inplace_square_few, u8, fewSquareSteps, 2)  // large elements of odd sizes, of which a tile has few columns
