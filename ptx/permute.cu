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
  Divisor ragged;  // words in the stretches of dst between gaps, if those share sectors with the gaps; or 0
  u32 inner;
  u32 lead, wide;  // as in Target
  Axes axes;
};

// start_words moves at to a thread's first word, and returns that word's index along the axis of the steps.
template <class Word, class Index>
INLINE u64 start_words(const PermuteWords& a, Offsets& at, bool& atGap) {
  Index number = thread_number<Index>() - a.lead;
  if (a.ragged.value) {
    Index word = a.ragged.remainder(number);
    atGap = word == 0 || word + 1 == Index(a.ragged.value);
  }
  at.dst = at.src = a.words.take(number) * u64(sizeof(Word));
  a.axes.advance(at, number, 0, a.inner);
  u64 first = a.abreast.take(number);
  a.axes.advance(at, number, a.inner, a.axes.count);
  return first + u64(number) * wordSteps<Word> * a.abreast.value;
}

template <class Word>
INLINE void permute_words(const PermuteWords& a) {
  if (thread_number<u64>() < a.lead) return;
  Offsets at;
  bool atGap = false;
  u64 first = a.wide ? start_words<Word, u64>(a, at, atGap) : start_words<Word, u32>(a, at, atGap);
  if (first >= a.count) return;
  u32 step = a.abreast.value, left = min(a.count - first, u64(wordSteps<Word> * step));
  char* dst = a.dst + at.dst + first * a.dstStride;
  const char* src = a.src + at.src + first * a.srcStride;
  if (atGap) prefetch_steps(dst, a.dstStride, step, left);
  move_steps<Word, wordSteps<Word>>([&](int i) { return load<Word>(src + i * (step * a.srcStride), i * step < left); },
                                    [&](int i, Held<Word> w) { store<Word>(dst + i * (step * a.dstStride), w, i * step < left); });
}

// Permute takes each run as a column.
struct Permute : Source {
  Axes axes;

  template <class Index>
  INLINE Column column(Index j, bool wanted) const { return {axes.locate(j).src, !wanted}; }

  template <class Index>
  INLINE u64 start(const Target&, Index j) const { return axes.locate(j).dst; }

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const { return {x, Index(length) - x, !wanted}; }
};

WORD_KERNELS(permute, PermuteWords, permute_words)
REMAP_RUNS(permute, Permute)
REMAP_LONG(permute, Permute)
