// Any reordering of axes that needs no tile: its runs are long, or the
// matrices that it transposes are so small or thin that the cache holds them.
#include "axes.cuh"
#include "runs.cuh"

// PermuteWords has threads step along one axis, which is not among the axes.
// A thread's number is, from the lowest digit: its word in a run, the inner
// axes, its place within a step, the other axes, and its group of steps.
struct PermuteWords {
  char* dst;
  const char* src;
  Divisor words;    // in a run
  Divisor abreast;  // indices in a step
  u64 count;        // indices in all
  u64 dstStride, srcStride;
  u32 inner;
  u32 wide;  // as in Target
  Axes axes;
};

template <class Word, class Index>
INLINE void move_words(const PermuteWords& a) {
  constexpr int steps = wordSteps<Word>;
  Index number = thread_number<Index>(), step = a.abreast.value;
  u64 x = a.words.take(number) * u64(sizeof(Word));
  Offsets at = {x, x};
  a.axes.advance(at, number, 0, a.inner);
  Index first = a.abreast.take(number);
  a.axes.advance(at, number, a.inner, a.axes.count);
  first += number * steps * step;

  Word words[steps] = {};
  each_step<steps, Index>(first, step, a.count, [&](int i, Index k) { words[i] = load<Word>(a.src + at.src + k * a.srcStride); });
  each_step<steps, Index>(first, step, a.count, [&](int i, Index k) { store(a.dst + at.dst + k * a.dstStride, words[i]); });
}

template <class Word>
INLINE void permute_words(const PermuteWords& a) {
  if (a.wide) move_words<Word, u64>(a);
  else move_words<Word, u32>(a);
}

// Permute takes each run as a column.
struct Permute : Source {
  Axes axes;

  template <class Index>
  INLINE Column column(Index j) const { return {axes.locate(j).src, false}; }

  template <class Index>
  INLINE u64 start(const Target&, Index j) const { return axes.locate(j).dst; }

  template <class Index>
  INLINE Run<Index> row(Index x) const { return {x, Index(length) - x, false}; }
};

WORD_KERNELS(permute, PermuteWords, permute_words)
REMAP_RUNS(permute, Permute)
REMAP_LONG(permute, Permute)
