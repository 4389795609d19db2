// BitReverse. Every kernel reads all that it will overwrite before it writes
// any of it, so dst may be src.
#define IN_PLACE
#include "columns.cuh"

// ReverseBits reverses the low bits of a number, from 0 to 32 of them.
struct ReverseBits {
  u32 bits;
  INLINE u32 operator()(u32 i) const { return __funnelshift_lc(__brev(i), 0, bits); }
};

struct ReverseOperands {
  char* dst;
  const char* src;
  u64 dstStride, srcStride;  // bytes from one column to the next
};

struct ReverseSquaresArgs : ReverseOperands {
  TileLayout tile;
  u32 sideBits, middleBits;
  u32 nearBits;    // how many bits at each end of the middle change between neighbouring blocks
  u32 secondTile;  // offset of the second tile in shared memory; 0 unless in place
};

// Squares is the square that a block reads, and the one that it writes. In place, each half of the block moves one of two.
struct Squares {
  u32 col, from, to;  // the last two are middles

  INLINE Squares(const ReverseSquaresArgs& a) {
    u32 block = block_index();
    col = block >> a.middleBits, block -= col << a.middleBits;
    // The lowest bits of the block go to both ends of the middle, so that blocks
    // in flight together are neighbours in dst as well as in src.
    u32 ends = (1 << a.nearBits) - 1;
    u32 middle = block & ends | block >> 2 * a.nearBits << a.nearBits | ReverseBits{a.middleBits}(block >> a.nearBits & ends);
    u32 mirror = ReverseBits{a.middleBits}(middle);
    from = threadIdx.y ? mirror : middle, to = threadIdx.y ? middle : mirror;
  }

  INLINE const char* src(const ReverseSquaresArgs& a, u32 length) const { return a.src + col * a.srcStride + u64(from) * length; }

  // The runs of other squares lie on both sides of most. In place, other blocks write those.
  INLINE Extent readable(const ReverseSquaresArgs& a, int length) const {
    return !a.secondTile && from && (from + 1) >> a.middleBits == 0 && length >= 16 ? Extent{-16, length + 16} : Extent{0, length};
  }

  // A square that is its own mirror image needs only the first half.
  INLINE bool idle() const { return threadIdx.y && from == to; }
};

// bitreverse sees a row index as high, middle and low bits. The rows with one
// middle are a square whose runs are contiguous; they go, transposed and with
// the runs of both sides in reversed order, to the square with the reversed
// middle. In place, one block swaps the two squares.
template <class Element>
INLINE void bitreverse(const ReverseSquaresArgs& a) {
  const TileLayout& t = a.tile;
  Squares in(a);
  if (a.secondTile && (threadIdx.y ? in.from < in.to : in.to < in.from)) return;
  u32 side = 1 << a.sideBits, size = t.size.value;
  int length = side * size;
  u32 square = origin(in.src(a, length)) + threadIdx.y * a.secondTile;
  ReverseBits reversed = {a.sideBits};
  auto address = [&](u32 r) { return square + reversed(r) * t.pitch; };
  read_vectors<Element>(t, in.src(a, length), in.idle() ? 0 : side, length, in.readable(a, length), address);
  Squares own(a);
  u32 runs = own.idle() ? 0 : side;
  read_edges<Element>(t, own.src(a, length), runs, length, own.readable(a, length), address);
  __syncthreads();
  write_tile<Element>(t, a.dst + own.col * a.dstStride + u64(own.to) * length, runs, {0, length}, 0,
                      [&](u32 r, u32 e) { return square + reversed(r) * size + e * t.pitch; });
}

struct ReverseShortArgs : ReverseOperands {
  u64 cols;
  TileLayout tile;
  u32 tileCols;
  u32 bits;
};

// bitreverse_short puts several whole columns in one tile. A dense side is one run.
template <class Element>
INLINE void bitreverse_short(const ReverseShortArgs& a) {
  const TileLayout& t = a.tile;
  u64 col = u64(blockIdx.x) * a.tileCols;
  u32 cols = min(a.cols - col, u64(a.tileCols)), size = t.size.value, height = size << a.bits;
  const char* src = a.src + col * a.srcStride;
  prefetch_ends(t, a.dst + col * a.dstStride, cols, {0, int(height)});

  bool dense = a.srcStride == height;
  int length = dense ? cols * height : height;
  read_tile<Element>(t, src, dense ? 1 : cols, length, {0, length}, [&](u32 r) { return origin(src) + r * t.pitch; });
  __syncthreads();

  dense = a.dstStride == height;
  length = dense ? cols * height : height;
  write_tile<Element>(t, a.dst + col * a.dstStride, dense ? 1 : cols, {0, length}, 0, [&](u32 r, u32 e) {
    return origin(src) + (r + (e >> a.bits)) * t.pitch + ReverseBits{a.bits}(e) * size;
  });
}

struct ReverseMap : Source {
  Divisor size;  // bytes in an element
  u64 bits;

  INLINE Run<u32> row(u32 x, bool wanted) const {
    u32 within = size.divmod(x);
    return {ReverseBits{u32(bits)}(x) * u32(size.value) + within, u32(size.value) - within, !wanted};
  }
};

// bitreverse_swap needs no tile: its elements are large, or its columns tiny. The thread
// of the lesser of two rows moves the same word of both.
template <class Word>
INLINE void bitreverse_swap(const RemapArgs<ReverseMap>& a) {
  constexpr int steps = wordSteps<Word> / wordsPerSwap;
  const DstLayout& dst = a.dst;
  Position<u64> at = locate(dst, sizeof(Word));
  u64 row = a.srcMap.size.quotient(at.x), mirror = __brevll(row) >> (64 - a.srcMap.bits);
  if (!at.inside(dst) || mirror < row) return;
  u64 other = at.x + (mirror - row) * a.srcMap.size.value;
  u32 step = dst.step, left = min(dst.cols - at.j, u64(steps * step));
  char* to = dst.base + at.j * dst.stride;
  const char* from = a.srcMap.base + at.j * a.srcMap.stride;
  if (dst.prefetchEnds && at.x == 0) prefetch_steps(to, dst.stride, step, left), prefetch_steps(to + dst.length - 1, dst.stride, step, left);
  move_steps<Word, wordsPerSwap * steps>(
      [&](int i) { return load<Word>(from + i / 2 * (step * a.srcMap.stride) + (i % 2 ? at.x : other), i / 2 * step < left); },
      [&](int i, Register<Word> w) { store<Word>(to + i / 2 * (step * dst.stride) + (i % 2 ? other : at.x), w, i / 2 * step < left); });
}

WORD_KERNELS(bitreverse_swap, RemapArgs<ReverseMap>, bitreverse_swap)
COLUMNS_WORDS(bitreverse, ReverseMap, u8, 1)
TILED(bitreverse, ReverseSquaresArgs, bitreverse)
TILE_KERNEL(bitreverse_few, ReverseSquaresArgs, bitreverse<FewBytes>)
TILED(bitreverse_short, ReverseShortArgs, bitreverse_short)
