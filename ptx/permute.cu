// Any reordering of axes that is not for transpose.cu: its runs are long, the matrices that
// it transposes are small or thin, or gaps leave no run of vectors on one side.
#include "axes.cuh"
#include "columns.cuh"
#include "runs.cuh"

// PermuteWordsArgs has each thread step along the longest axis, which is left out of axes.
//
// A thread's index in the grid is split into these coordinates, the fastest first:
// its word in a run, the inner axes, its place in a step, the other axes, and
// which group of steps it takes.
struct PermuteWordsArgs {
  char* dst;
  const char* src;
  Divisor words;             // in a run
  Divisor perStep;           // indices of the longest axis that one step covers
  u64 count;                 // indices of the longest axis in all
  u64 dstStride, srcStride;  // of the longest axis
  Divisor segmentWords;      // words of dst from one gap to the next, if their ends need a prefetch; or 0
  u32 innerAxes;             // how many axes are faster in dst than the longest
  u32 padThreads, index64;   // as in DstLayout
  BatchAxes axes;
};

// start_words moves at to a thread's first word, and returns that word's index along the longest axis.
template <class Word, class Index>
INLINE u64 start_words(const PermuteWordsArgs& a, Offsets& at, bool& atGap) {
  Index index = thread_index<Index>() - a.padThreads;
  if (a.segmentWords.value) {
    Index word = a.segmentWords.remainder(index);
    atGap = word == 0 || word + 1 == Index(a.segmentWords.value);
  }
  at.dst = at.src = a.words.divmod(index) * u64(sizeof(Word));
  a.axes.advance(at, index, 0, a.innerAxes);
  u64 first = a.perStep.divmod(index);
  a.axes.advance(at, index, a.innerAxes, a.axes.count);
  return first + u64(index) * wordSteps<Word> * a.perStep.value;
}

template <class Word>
INLINE void permute_words(const PermuteWordsArgs& a) {
  if (thread_index<u64>() < a.padThreads) return;
  Offsets at;
  bool atGap = false;
  u64 first = a.index64 ? start_words<Word, u64>(a, at, atGap) : start_words<Word, u32>(a, at, atGap);
  if (first >= a.count) return;
  u32 step = a.perStep.value, left = min(a.count - first, u64(wordSteps<Word> * step));
  char* dst = a.dst + at.dst + first * a.dstStride;
  const char* src = a.src + at.src + first * a.srcStride;
  if (atGap) prefetch_steps(dst, a.dstStride, step, left);
  move_steps<Word, wordSteps<Word>>([&](int i) { return load<Word>(src + i * (step * a.srcStride), i * step < left); },
                                    [&](int i, Register<Word> w) { store<Word>(dst + i * (step * a.dstStride), w, i * step < left); });
}

// PermuteMap takes each run as a column of its own.
struct PermuteMap : Source {
  BatchAxes axes;

  template <class Index>
  INLINE Column column(Index j, bool wanted) const { return {axes.locate(j).src, !wanted}; }

  template <class Index>
  INLINE u64 start(const DstLayout&, Index j) const { return axes.locate(j).dst; }

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const { return {x, Index(length) - x, !wanted}; }
};

// InnerAxesMap takes all axes but the slowest as one column. Byte x of that comes from byte x of the column in
// the tile, plus a jump for each time that an axis has gone on by one.
struct InnerAxesMap : Source {
  SmallDivisor period[maxInnerAxes];  // bytes of dst for each index of an axis; the first is those in a run
  u32 jump[maxInnerAxes];

  INLINE Run<u32> row(u32 x, bool wanted) const {
    u32 offset = x;
#pragma unroll
    for (int k = 0; k < maxInnerAxes; k++) offset += period[k].quotient(x) * jump[k];
    return {offset, (period[0].quotient(x) + 1) * period[0].value - x, !wanted};
  }
};

// PermuteTiledArgs is for short runs that are far apart on one side when they are near on the other, and have gaps.
// It takes the array as a matrix of cells, and moves a tile of those word by word through shared memory:
//
//   cell     a run, and the axes that are the fastest on both sides
//   rows     count through some of the other axes, those that are fast in src
//   columns  count through the rest, starting with those that are fast in dst
//
// Offsets on both sides fit 32 bits.
struct PermuteTiledArgs {
  char* dst;
  const char* src;
  BatchAxes axes;
  u32 rowAxes, colAxes;  // the first of each in axes
  u32 rows, cols, tileRows, tileCols;
  SmallDivisor runWords, cellWords;
  SmallDivisor columnWords, rowWords;  // in a column and in a row of a tile
  u32 pitch;                           // bytes from one column to the next in shared memory
  u32 prefetchAll;                     // whether most sectors of dst are shared with a gap; see prefetch
  Divisor group, down;                 // as in TransposeArgs
};

// CellPlace is a thread's word in a side of the tile, whose lines have that many words: in cell of line, and of every step-th line after it.
template <class Word>
struct CellPlace {
  u32 line, step, cell, x;  // x is the byte within the cell in shared memory
  Offsets at;               // and in dst and src

  INLINE CellPlace(const PermuteTiledArgs& a, SmallDivisor words) : line(words.quotient(threadIdx.x)), step(words.quotient(remapThreads)) {
    u32 word = threadIdx.x - line * words.value;
    cell = a.cellWords.quotient(word), word -= cell * a.cellWords.value, x = word * sizeof(Word);
    u32 run = a.runWords.quotient(word);
    at.dst = at.src = (word - run * a.runWords.value) * sizeof(Word);
    a.axes.advance(at, run, 0, a.rowAxes);
  }
};

template <class Word>
INLINE void permute_tiled(const PermuteTiledArgs& a) {
  constexpr int inFlight = 16;
  u32 block = blockIdx.x, across = a.group.divmod(block), firstRow = a.down.divmod(block) * a.tileRows;
  u32 firstCol = (across + block * u32(a.group.value)) * a.tileCols;
  if (firstCol >= a.cols) return;
  u32 rows = min(a.rows - firstRow, a.tileRows), cols = min(a.cols - firstCol, a.tileCols), cellBytes = a.cellWords.value * sizeof(Word);

  // Shared memory starts with the offsets of the tile's rows and then its columns, in dst and in src.
  u32 dstOffsets = tile_start(), srcOffsets = dstOffsets + 4 * (a.tileRows + a.tileCols), tile = srcOffsets + 4 * (a.tileRows + a.tileCols);
#pragma unroll 1
  for (u32 n = threadIdx.x; n < rows + cols; n += remapThreads) {
    Offsets at = {0, 0};
    u32 index = n < rows ? firstRow + n : firstCol + n - rows;
    a.axes.advance(at, index, n < rows ? a.rowAxes : a.colAxes, n < rows ? a.colAxes : a.axes.count);
    tile_store<u32>(dstOffsets + 4 * n, at.dst), tile_store<u32>(srcOffsets + 4 * n, at.src);
  }
  CellPlace<Word> in(a, a.columnWords), out(a, a.rowWords);
  bool reads = in.line < in.step && in.cell < rows, writes = out.line < out.step && out.cell < cols;
  __syncthreads();

  char* dst = a.dst + out.at.dst + tile_load<u32>(dstOffsets + 4 * (rows + min(out.cell, cols - 1)));
  if (writes && a.prefetchAll) {
#pragma unroll 2
    for (u32 r = out.line; r < rows; r += out.step) prefetch(dst + tile_load<u32>(dstOffsets + 4 * r));
  }
  if (reads) {
    const char* src = opaque(a.src + in.at.src + tile_load<u32>(srcOffsets + 4 * in.cell));
    u32 to = tile + in.cell * cellBytes + in.x;
#pragma unroll 1
    for (u32 first = in.line; first < cols; first += inFlight * in.step) {
      auto j = [&](int i) { return first + i * in.step; };
      move_steps<Word, inFlight>([&](int i) { return load<Word>(src + tile_load<u32>(srcOffsets + 4 * (rows + min(j(i), cols - 1))), j(i) < cols); },
                                 [&](int i, u32 w) { if (j(i) < cols) tile_store<Word>(to + j(i) * a.pitch, w); });
    }
  }
  __syncthreads();
  if (writes) {
    u32 from = tile + out.cell * a.pitch + out.x;
#pragma unroll 4
    for (u32 r = out.line; r < rows; r += out.step) store<Word>(dst + tile_load<u32>(dstOffsets + 4 * r), tile_load<Word>(from + r * cellBytes));
  }
}

REMAP_KERNEL(permute_tiled_1, PermuteTiledArgs, 5, permute_tiled<u8>)
REMAP_KERNEL(permute_tiled_2, PermuteTiledArgs, 5, permute_tiled<u16>)
REMAP_KERNEL(permute_tiled_4, PermuteTiledArgs, 5, permute_tiled<u32>)
WORD_KERNELS(permute, PermuteWordsArgs, permute_words)
REMAP_RUNS(permute, PermuteMap)
REMAP_LONG(permute, PermuteMap)
COLUMNS(permute, InnerAxesMap)
