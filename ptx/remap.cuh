// Remap kernels: operations in which each byte of dst is zero or a byte of src. A map says which:
//
//   struct Map : Source {
//     // The run that starts at byte x of a column of dst. If wanted is false, x may
//     // be anything, and the run must be zero so that nothing is loaded.
//     template <class Index> Run<Index> row(Index x, bool wanted) const;
//   };
//
// This file moves aligned words, and runs.cuh vectors at any alignment;
// internal/ops/gpu/remap.go chooses among them.
#pragma once

#include "dst_layout.cuh"

// Column is where a column of dst starts in src, unless it is all zero.
struct Column {
  u64 offset;
  bool zero;
};

// Run is bytes that are contiguous in both dst and src, or all zero.
template <class Index>
struct Run {
  u64 offset;  // from the Column's
  Index left;  // bytes to the end of the run; it may reach past the end of dst's column
  bool zero;
};

// Source is the base of every map: src, and the methods that a map may replace.
struct Source {
  const char* base;
  u64 stride, length;  // bytes from one column to the next, and in a column

  template <class Index>
  INLINE Column column(Index j, bool wanted) const { return {scaled(j, stride), !wanted}; }

  // start returns the offset of column j in dst, for the kernels of runs.cuh.
  template <class Index>
  INLINE u64 start(const DstLayout& dst, Index j) const { return j * dst.stride; }

  // offset_in_column returns how far a run lies from the start of its column of src.
  template <class Index>
  INLINE u64 offset_in_column(Column, Run<Index> run) const { return run.offset; }

  template <class Word>
  INLINE Register<Word> fetch(const char* p, bool wanted) const { return load<Word>(p, wanted); }

  // finish is called by every thread, after its share of dst.
  INLINE void finish() const {}
};

// RemapArgs is the parameter of a remap kernel.
template <class Map>
struct RemapArgs {
  DstLayout dst;
  Map srcMap;
};

// copy_across moves the same word of several columns, so it looks up the run only once.
template <class Word, class Map>
INLINE void copy_across(const DstLayout& dst, const Map& map, Position<u32> at) {
  Run<u32> run = map.row(at.x, true);
  char* p = opaque(dst.base + at.x);
  const char* from = opaque(map.base + run.offset);
  auto j = [&](int i) { return at.j + i * u32(dst.step); };
  u32 end = min(j(dst.steps), u32(dst.cols));
  auto wanted = [&](int i) { return j(i) < end; };
  if (dst.prefetchEnds && (at.x == 0 || at.x + sizeof(Word) == u32(dst.length))) prefetch_steps(p + scaled(at.j, dst.stride), dst.stride, dst.step, end - at.j);
  auto fetch = [&](int i) {
    Column column = map.column(j(i), wanted(i));
    return map.template fetch<Word>(from + column.offset, !column.zero && !run.zero);
  };
  move_steps<Word, wordSteps<Word>>(fetch, [&](int i, Register<Word> w) { store<Word>(p + scaled(j(i), dst.stride), w, wanted(i)); });
}

// copy_along moves several words of one column, so it looks up the column only once.
template <class Word, class Map>
INLINE void copy_along(const DstLayout& dst, const Map& map, Position<u32> at) {
  Column column = map.column(at.j, true);
  char* p = opaque(dst.base + scaled(at.j, dst.stride));
  const char* from = opaque(map.base + column.offset);
  // Before the column's start, x wraps round to past its end.
  auto x = [&](int i) { return at.x - misalignment(p, dst.startMask) + i * u32(dst.step); };
  u32 end = min(x(dst.steps), u32(dst.length));
  auto wanted = [&](int i) { return x(i) < end; };
  prefetch_ends(dst, at, p);
  auto fetch = [&](int i) {
    Run<u32> run = map.row(x(i), wanted(i));
    return map.template fetch<Word>(from + run.offset, !column.zero && !run.zero);
  };
  move_steps<Word, wordSteps<Word>>(fetch, [&](int i, Register<Word> w) { store<Word>(p + x(i), w, wanted(i)); });
}

// copy_index64 does the work of either with 64-bit indices, a few words at a time.
template <class Word, class Map>
INLINE void copy_index64(const DstLayout& dst, const Map& map, Position<u64> at) {
  constexpr int batch = 4;
  u64 dx = dst.across ? 0 : dst.step, dj = dst.step - dx;
  at.x -= misalignment(dst.base + at.j * dst.stride, dst.startMask);
  auto x = [&](int i) { return at.x + i * dx; };
  auto j = [&](int i) { return at.j + i * dj; };
  int left = dst.steps;
  auto wanted = [&](int i) { return i < left && x(i) < dst.length && j(i) < dst.cols; };
  auto fetch = [&](int i) {
    Column column = map.column(j(i), wanted(i));
    Run<u64> run = map.row(x(i), wanted(i));
    return map.template fetch<Word>(map.base + column.offset + run.offset, !column.zero && !run.zero);
  };
#pragma unroll 1
  for (; left > 0; left -= batch, at.x = x(batch), at.j = j(batch))
    move_steps<Word, batch>(fetch, [&](int i, Register<Word> w) { store<Word>(dst.base + j(i) * dst.stride + x(i), w, wanted(i)); });
}

template <class Word, class Map>
INLINE void remap_words(const DstLayout& dst, const Map& map) {
  if (dst.index64) {
    copy_index64<Word>(dst, map, Position<u64>(dst, sizeof(Word)));
  } else if (Position<u32> at(dst, sizeof(Word)); at.inside(dst)) {
    if (dst.across) copy_across<Word>(dst, map, at);
    else copy_along<Word>(dst, map, at);
  }
  map.finish();
}

template <class Word, class Map>
INLINE void remap_words(const RemapArgs<Map>& a) { remap_words<Word>(a.dst, a.srcMap); }

#define REMAP_WORDS(name, Map) WORD_KERNELS(name, RemapArgs<Map>, remap_words)
