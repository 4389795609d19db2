// Remapping of misaligned data: dst is still written in aligned vectors, each
// put together from the aligned vectors of src that hold its runs.
#pragma once

#include "remap.cuh"

// Slot is the vector at byte x of a column of dst, of which bytes [lo, hi) are
// in the column. Before the column's start x has wrapped round.
template <class Index>
struct Slot {
  Index x;
  int lo, hi;

  INLINE Slot(Index x, Index length) : x(x) {
    bool before = x > ~Index(15);
    lo = before ? -int(x) : 0;
    hi = before || x < length ? int(min(length - x, Index(16))) : 0;
  }

  INLINE bool empty() const { return hi == 0; }
  INLINE void write(char* column, Vector v) const { store_clipped(column + Index(x + lo) - lo, v, lo, hi); }
};

// Piece is bytes of src on their way: the vector that starts at byte skew of a and goes on into b.
struct Piece {
  Vector a, b;
  u32 skew;

  INLINE Vector vector() const { return realign(a, b, skew); }
};

// load_piece loads the run that starts at byte at of a slot, and moves at to its end.
template <class Index, class Map>
INLINE Piece load_piece(const Map& map, Column column, const Slot<Index>& slot, int& at) {
  Run<Index> run = map.row(Index(slot.x + at));
  int lo = at;
  at += min(run.left, Index(slot.hi - at));
  if (column.zero || run.zero) return {};
  const char* p = map.base + column.offset + run.offset - lo;
  u32 skew = misalignment(p);
  // Whole vectors take in bytes on both sides of the run, which must be src's too.
  u64 depth = map.depth(column, run);
  if (depth < (skew + lo & 15) || depth + (at - lo + (-(skew + at) & 15)) > map.length) return {load_part(p, lo, at)};
  return {skew + lo < 16 ? load<Vector>(p - skew) : zeros(), skew + at > 16 ? load<Vector>(p - skew + 16) : zeros(), skew};
}

template <class Index, class Map>
INLINE Vector gather_runs(const Map& map, Column column, const Slot<Index>& slot) {
  int at = slot.lo;
  Piece first = load_piece(map, column, slot, at);
  if (at == slot.hi) return first.vector();
  // The first piece is not looked at until the others are on their way too.
  int cut = at;
  Vector rest = zeros();
#pragma unroll 1
  while (at < slot.hi) {
    int from = at;
    rest = splice(rest, load_piece(map, column, slot, at).vector(), from);
  }
  return splice(first.vector(), rest, cut);
}

// each_slot calls visit for the thread's slots in the column at p, from byte x on.
template <class Index, class Visit>
INLINE void each_slot(const Target& dst, Index x, Visit visit) {
#pragma unroll 1
  for (u32 i = 0; i < dst.steps; i++, x += Index(dst.step)) {
    Slot<Index> slot(x, dst.length);
    if (!slot.empty()) visit(slot);
  }
}

// copy_within moves a thread's vectors at once if they all lie well inside one run, and reports whether they do.
template <class Index, class Map>
INLINE bool copy_within(const Target& dst, const Map& map, Column column, char* to, Index x) {
  constexpr int steps = LS, step = 32 * 16, reach = (steps - 1) * step + 16;
  if (x >= Index(dst.length) || Index(dst.length) - x < reach) return false;
  Run<Index> run = map.row(x);
  bool zero = column.zero || run.zero;
  u64 depth = map.depth(column, run);
  if (run.left < reach || !zero && (depth < 16 || depth + reach + 16 > map.length)) return false;

  const char* p = map.base + column.offset + run.offset;
  u32 skew = misalignment(p);
  Vector a[steps] = {}, b[steps] = {};
#pragma unroll
  for (int i = 0; i < steps; i++) {
    if (!zero) a[i] = load<Vector>(p - skew + i * step);
    if (!zero && skew) b[i] = load<Vector>(p - skew + i * step + 16);
  }
#pragma unroll
  for (int i = 0; i < steps; i++) store(to + x + i * step, realign(a[i], b[i], skew));
  return true;
}

// copy_runs is for runs of any length. If they are Long, a thread consults the map once for all its vectors.
template <bool Long, class Index, class Map>
INLINE void copy_runs(const Target& dst, const Map& map) {
  Place<Index> at(dst, 16);
  if (!at.inside(dst)) return;
  Column column = map.column(at.j);
  char* p = dst.base + map.start(dst, at.j);
  Index x = at.x - misalignment(p, dst.mask);
  if (Long && copy_within(dst, map, column, p, x)) return;
  each_slot(dst, x, [&](const Slot<Index>& slot) { slot.write(p, gather_runs(map, column, slot)); });
}

template <bool Long, class Map>
INLINE void remap_runs(const Remap<Map>& a) {
  if (a.dst.wide) copy_runs<Long, u64>(a.dst, a.map);
  else copy_runs<Long, u32>(a.dst, a.map);
  a.map.finish();
}

#define REMAP_RUNS(name, Map) TARGET_KERNEL(name##_runs, Remap<Map>, RA, remap_runs<false>)
#define REMAP_LONG(name, Map) TARGET_KERNEL(name##_long, Remap<Map>, RB, remap_runs<true>)
