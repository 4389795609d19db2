// Operations in which each byte of dst is zero or a byte of src. A map says which:
//
//   struct Map : Source {
//     // The run that byte x of a column of dst lies in.
//     template <class Index> Run<Index> row(Index x) const;
//   };
//
// This file moves aligned words, and runs.cuh vectors at any alignment;
// ops/remap.go chooses among them.
#pragma once

#include "target.cuh"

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

// Source is src, and what a map does unless it says otherwise.
struct Source {
  const char* base;
  u64 stride, length;  // bytes from one column to the next, and in a column

  template <class Index>
  INLINE Column column(Index j) const { return {j * stride, false}; }

  // start returns the offset of column j in dst, for the kernels of runs.cuh.
  template <class Index>
  INLINE u64 start(const Target& dst, Index j) const { return j * dst.stride; }

  // depth returns how far a run lies from the start of its column of src.
  template <class Index>
  INLINE u64 depth(Column, Run<Index> run) const { return run.offset; }

  template <class Word, class Index>
  INLINE Word fetch(Column column, Run<Index> run) const {
    return column.zero || run.zero ? Word{} : load<Word>(base + run.offset + column.offset);
  }

  // finish is called by every thread, after its share of dst.
  INLINE void finish() const {}
};

template <class Map>
struct Remap {
  Target dst;
  Map map;
};

template <class Word, class Index, class Map>
INLINE void copy_words(const Target& dst, const Map& map) {
  constexpr int steps = wordSteps<Word>;
  Place<Index> at(dst, sizeof(Word));
  if (!at.inside(dst)) return;
  Word words[steps] = {};
  Index step = dst.step;
  if (dst.across) {
    Run<Index> run = map.row(at.x);
    each_step<steps, Index>(at.j, step, dst.cols, [&](int i, Index j) { words[i] = map.template fetch<Word>(map.column(j), run); });
    each_step<steps, Index>(at.j, step, dst.cols, [&](int i, Index j) { store(dst.base + at.x + j * dst.stride, words[i]); });
  } else {
    Column column = map.column(at.j);
    char* p = dst.base + at.j * dst.stride;
    Index first = at.x - misalignment(p, dst.mask);  // before the column, it wraps round to past its end
    each_step<steps, Index>(first, step, dst.length, [&](int i, Index x) { words[i] = map.template fetch<Word>(column, map.row(x)); });
    each_step<steps, Index>(first, step, dst.length, [&](int i, Index x) { store(p + x, words[i]); });
  }
}

template <class Word, class Map>
INLINE void remap_words(const Target& dst, const Map& map) {
  if (dst.wide) copy_words<Word, u64>(dst, map);
  else copy_words<Word, u32>(dst, map);
  map.finish();
}

template <class Word, class Map>
INLINE void remap_words(const Remap<Map>& a) { remap_words<Word>(a.dst, a.map); }

#define REMAP_WORDS(name, Map) WORD_KERNELS(name, Remap<Map>, remap_words)
