// Fill: one value everywhere. The value comes as an argument, so a fill needs
// no copy from the host and can be recorded in a graph.
#include "repeat.cuh"

constexpr int patternWords = 64;

struct Value {
  Divisor size;
  u32 words[patternWords];
};

// Pattern is a map whose src is the value. It keeps that in shared memory,
// since arguments are slow when threads read them at different places.
struct Pattern : Source {
  Divisor size;

  INLINE Pattern(const Value& value) : Source{}, size(value.size) {
    __shared__ __align__(16) u32 words[patternWords];
    if (4 * threadIdx.x < size.value) words[threadIdx.x] = value.words[threadIdx.x];
    __syncthreads();
    base = reinterpret_cast<const char*>(words);
  }

  // All columns are the same, so a thread that steps across them reads its word once.
  template <class Index>
  INLINE Column column(Index, bool) const { return {0, false}; }

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = size.remainder(x);
    return {within, Index(size.value) - within, !wanted};
  }

  template <class Word>
  INLINE Held<Word> fetch(const char* p, bool wanted) const { return wanted ? *reinterpret_cast<const Word*>(p) : Word{}; }
};

template <class Word>
INLINE void fill_words(const Remap<Value>& a) { remap_words<Word>(a.dst, Pattern(a.map)); }

INLINE void repeat_value(const Remap<Value>& a) { repeat(a.dst, Pattern(a.map)); }

WORD_KERNELS(fill, Remap<Value>, fill_words)
TARGET_KERNEL(fill_repeat, Remap<Value>, 4, repeat_value)
