// Any reordering of axes that needs no tile: its runs are long, or the
// matrices that it transposes are so small or thin that the cache holds them.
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

// InnerAxesMap takes all axes but the slowest as one column. Their strides in src are those in the tile.
struct InnerAxesMap : Source {
  Divisor size;  // bytes in a run
  BatchAxes axes;

  INLINE Run<u32> row(u32 x, bool wanted) const {
    u32 within = size.divmod(x);
    return {u32(axes.locate(x).src) + within, u32(size.value) - within, !wanted};
  }
};

WORD_KERNELS(permute, PermuteWordsArgs, permute_words)
REMAP_RUNS(permute, PermuteMap)
REMAP_LONG(permute, PermuteMap)
COLUMNS(permute, InnerAxesMap)
