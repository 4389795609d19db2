// Remapping of misaligned data: dst is still written in aligned vectors, each
// put together from the aligned vectors of src that hold its runs.
#pragma once

#include "remap.cuh"

// DstVector is the vector at byte x of a column of dst, of which bytes [lo, hi) are
// in the column. Before the column's start x has wrapped round.
template <class Index>
struct DstVector {
  Index x;
  int lo, hi;

  INLINE DstVector(Index x, Index length) : x(x) {
    bool before = x > ~Index(15);
    lo = before ? -int(x) : 0;
    hi = before || x < length ? int(min(length - x, Index(16))) : 0;
  }

  INLINE bool empty() const { return hi == 0; }
  INLINE void write(char* column, Vector v) const { store_clipped(column + Index(x + lo) - lo, v, lo, hi); }
};

// Unshifted is a misaligned vector of src as it was loaded: it starts at byte shift of a and goes on into b.
struct Unshifted {
  Vector a, b;
  u32 shift;

  INLINE Vector vector() const { return realign(a, b, shift); }
};

// load_bytes loads the aligned vectors that hold bytes [lo, hi) of the vector at p.
INLINE Unshifted load_bytes(const char* p, int lo, int hi) {
  u32 shift = misalignment(p);
  return {load<Vector>(p - shift, lo < hi && shift + lo < 16), load<Vector>(p - shift + 16, lo < hi && shift + hi > 16), shift};
}

// load_run loads the run that starts at byte at of out, and moves at to its end.
template <class Index, class Map>
INLINE Unshifted load_run(const Map& map, Column column, const DstVector<Index>& out, int& at) {
  Run<Index> run = map.row(Index(out.x + at), true);
  int lo = at;
  at += min(run.left, Index(out.hi - at));
  if (column.zero || run.zero) return {};
  const char* p = map.base + column.offset + run.offset - lo;
  u32 shift = misalignment(p);
  // Aligned vectors reach past both ends of the run. They are loaded whole only if they stay inside the column of src.
  u64 offset = map.offset_in_column(column, run);
  if (offset < (shift + lo & 15) || offset + (at - lo + (-(shift + at) & 15)) > map.length) return {load_part(p, lo, at)};
  return load_bytes(p, lo, at);
}

// gather_runs returns what belongs in out, from as many runs as it spans.
template <class Index, class Map>
INLINE Vector gather_runs(const Map& map, Column column, const DstVector<Index>& out) {
  int at = out.lo;
  Unshifted first = load_run(map, column, out, at);
  if (at == out.hi) return first.vector();
  // The first run is used last, so that the loads of the others need not wait for it.
  int cut = at;
  Vector rest = zeros();
#pragma unroll 1
  while (at < out.hi) {
    int from = at;
    rest = splice(rest, load_run(map, column, out, at).vector(), from);
  }
  return splice(first.vector(), rest, cut);
}

// each_vector calls visit for the thread's vectors in the column at p, from byte x on.
template <class Index, class Visit>
INLINE void each_vector(const DstLayout& dst, Index x, Visit visit) {
#pragma unroll 1
  for (u32 i = 0; i < dst.steps; i++, x += Index(dst.step)) {
    DstVector<Index> out(x, dst.length);
    if (!out.empty()) visit(out);
  }
}

// copy_within_run moves a thread's vectors at once if they all lie well inside one run, and reports whether they do.
template <class Map>
INLINE bool copy_within_run(const DstLayout& dst, const Map& map, Column column, char* to, u64 x) {
  constexpr int steps = longSteps;
  u32 step = dst.step, span = (steps - 1) * step + 16;
  if (x >= dst.length || dst.length - x < span) return false;
  Run<u64> run = map.row(x, true);
  bool zero = column.zero || run.zero;
  u64 offset = map.offset_in_column(column, run);
  if (run.left < span || !zero && (offset < 16 || offset + span + 16 > map.length)) return false;

  const char* p = map.base + column.offset + run.offset;
  u32 shift = misalignment(p);
  Vector a[steps], b[steps];
#pragma unroll
  for (int i = 0; i < steps; i++) {
    a[i] = load<Vector>(p - shift + i * step, !zero);
    b[i] = load<Vector>(p - shift + i * step + 16, !zero && shift);
  }
#pragma unroll
  for (int i = 0; i < steps; i++) store<Vector>(to + x + i * step, realign(a[i], b[i], shift));
  return true;
}

// remap_runs is for runs of any length, with 32-bit indices. gather does the work of gather_runs.
template <class Map, class Gather>
INLINE void remap_runs(const RemapArgs<Map>& a, Gather gather) {
  if (Position<u32> at(a.dst, 16); at.inside(a.dst)) {
    Column column = a.srcMap.column(at.j, true);
    char* p = a.dst.base + a.srcMap.start(a.dst, at.j);
    prefetch_ends(a.dst, at, p);
    each_vector(a.dst, at.x - misalignment(p, a.dst.startMask), [&](const DstVector<u32>& out) { out.write(p, gather(column, out)); });
  }
  a.srcMap.finish();
}

template <class Map>
INLINE void remap_runs(const RemapArgs<Map>& a) {
  remap_runs(a, [&](Column column, const DstVector<u32>& out) { return gather_runs(a.srcMap, column, out); });
}

// remap_long is for long runs, so that nearly all threads consult the map once for all their vectors.
template <class Map>
INLINE void remap_long(const RemapArgs<Map>& a) {
  if (Position<u64> at = locate(a.dst, 16); at.inside(a.dst)) {
    Column column = a.srcMap.column(at.j, true);
    char* p = a.dst.base + a.srcMap.start(a.dst, at.j);
    prefetch_ends(a.dst, at, p);
    u64 x = at.x - misalignment(p, a.dst.startMask);
    if (!copy_within_run(a.dst, a.srcMap, column, p, x))
      each_vector(a.dst, x, [&](const DstVector<u64>& out) { out.write(p, gather_runs(a.srcMap, column, out)); });
  }
  a.srcMap.finish();
}

// remap_packed is for runs of whole 4-byte words, with 32-bit indices. It loads words and stores vectors.
template <class Map>
INLINE void remap_packed(const RemapArgs<Map>& a) {
  constexpr int steps = packedSteps;
  if (Position<u32> at(a.dst, 16); at.inside(a.dst)) {
    Column column = a.srcMap.column(at.j, true);
    char* p = opaque(a.dst.base + scaled(at.j, a.dst.stride));
    const char* from = opaque(a.srcMap.base + column.offset);
    prefetch_ends(a.dst, at, p);
    u32 length = a.dst.length;
    auto x = [&](int i) { return at.x - misalignment(p, a.dst.startMask) + i * u32(a.dst.step); };
    auto fetch = [&](int i) {
      return pack<u32>([&](int k) {
        Run<u32> run = a.srcMap.row(x(i) + 4 * k, x(i) + 4 * k < length);
        return load<u32>(from + run.offset, !column.zero && !run.zero);
      });
    };
    move_steps<Vector, steps>(fetch, [&](int i, Vector v) {
      if (DstVector<u32> out(x(i), length); !out.empty()) out.write(p, v);
    });
  }
  a.srcMap.finish();
}

#define REMAP_PACKED(name, Map) REMAP_KERNEL(name##_packed, RemapArgs<Map>, 4, remap_packed)
#define REMAP_RUNS(name, Map) REMAP_KERNEL(name##_runs, RemapArgs<Map>, 5, remap_runs)
#define REMAP_LONG(name, Map) REMAP_KERNEL(name##_long, RemapArgs<Map>, 4, remap_long)
