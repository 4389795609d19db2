// Fill: one value everywhere. The value comes as an argument, so a fill needs
// no copy from the host and can be recorded in a graph.
#include "repeat.cuh"
#include "repeat_across.cuh"

constexpr int fillWords = maxFillBytes / 4;

struct FillValue {
  Divisor size;  // bytes in the value
  u32 words[fillWords];
};

// FillMap is a map whose src is the value. It keeps that in shared memory,
// since arguments are slow when threads read them at different places.
struct FillMap : Source {
  Divisor size;

  INLINE FillMap(const FillValue& value) : Source{}, size(value.size) {
    __shared__ __align__(16) u32 words[fillWords];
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
  INLINE Register<Word> fetch(const char* p, bool wanted) const { return wanted ? *reinterpret_cast<const Word*>(p) : Word{}; }
};

INLINE void fill_vectors(const RemapArgs<FillValue>& a) { remap_words<Vector>(a.dst, FillMap(a.srcMap)); }

INLINE void repeat_value(const RemapArgs<FillValue>& a) { repeat(a.dst, FillMap(a.srcMap)); }

INLINE void repeat_value_across(const SpansArgs<FillValue>& a) { repeat_across(a.dst, FillMap(a.srcMap)); }

REMAP_KERNEL(fill_16, RemapArgs<FillValue>, 4, fill_vectors)
REMAP_KERNEL(fill_across, SpansArgs<FillValue>, 6, repeat_value_across)
REMAP_KERNEL(fill_repeat, RemapArgs<FillValue>, 4, repeat_value)
