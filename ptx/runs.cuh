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
  Run<Index> run = map.row(Index(slot.x + at), true);
  int lo = at;
  at += min(run.left, Index(slot.hi - at));
  if (column.zero || run.zero) return {};
  const char* p = map.base + column.offset + run.offset - lo;
  u32 skew = misalignment(p);
  // Whole vectors take in bytes on both sides of the run, which must be src's too.
  u64 depth = map.depth(column, run);
  if (depth < (skew + lo & 15) || depth + (at - lo + (-(skew + at) & 15)) > map.length) return {load_part(p, lo, at)};
  return {load<Vector>(p - skew, skew + lo < 16), load<Vector>(p - skew + 16, skew + at > 16), skew};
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
template <class Map>
INLINE bool copy_within(const Target& dst, const Map& map, Column column, char* to, u64 x) {
  constexpr int steps = 4;
  u32 step = dst.step, reach = (steps - 1) * step + 16;
  if (x >= dst.length || dst.length - x < reach) return false;
  Run<u64> run = map.row(x, true);
  bool zero = column.zero || run.zero;
  u64 depth = map.depth(column, run);
  if (run.left < reach || !zero && (depth < 16 || depth + reach + 16 > map.length)) return false;

  const char* p = map.base + column.offset + run.offset;
  u32 skew = misalignment(p);
  Vector a[steps], b[steps];
#pragma unroll
  for (int i = 0; i < steps; i++) {
    a[i] = load<Vector>(p - skew + i * step, !zero);
    b[i] = load<Vector>(p - skew + i * step + 16, !zero && skew);
  }
#pragma unroll
  for (int i = 0; i < steps; i++) store<Vector>(to + x + i * step, realign(a[i], b[i], skew));
  return true;
}

// remap_runs is for runs of any length in a target that is not wide.
template <class Map>
INLINE void remap_runs(const Remap<Map>& a) {
  if (Place<u32> at(a.dst, 16); at.inside(a.dst)) {
    Column column = a.map.column(at.j, true);
    char* p = a.dst.base + a.map.start(a.dst, at.j);
    prefetch_ends(a.dst, at, p);
    each_slot(a.dst, at.x - misalignment(p, a.dst.mask), [&](const Slot<u32>& slot) { slot.write(p, gather_runs(a.map, column, slot)); });
  }
  a.map.finish();
}

// remap_long is for long runs, so that nearly all threads consult the map once for all their vectors.
template <class Map>
INLINE void remap_long(const Remap<Map>& a) {
  Place<u64> at = locate(a.dst, 16);
  if (!at.inside(a.dst)) return;
  Column column = a.map.column(at.j, true);
  char* p = a.dst.base + a.map.start(a.dst, at.j);
  prefetch_ends(a.dst, at, p);
  u64 x = at.x - misalignment(p, a.dst.mask);
  if (!copy_within(a.dst, a.map, column, p, x))
    each_slot(a.dst, x, [&](const Slot<u64>& slot) { slot.write(p, gather_runs(a.map, column, slot)); });
}

// remap_packed is for runs of whole 4-byte words in a target that is not wide. It loads words and stores vectors.
template <class Map>
INLINE void remap_packed(const Remap<Map>& a) {
  constexpr int steps = 2;
  if (Place<u32> at(a.dst, 16); at.inside(a.dst)) {
    Column column = a.map.column(at.j, true);
    char* p = settled(a.dst.base + scaled(at.j, a.dst.stride));
    const char* from = settled(a.map.base + column.offset);
    prefetch_ends(a.dst, at, p);
    u32 length = a.dst.length;
    auto x = [&](int i) { return at.x - misalignment(p, a.dst.mask) + i * u32(a.dst.step); };
    auto fetch = [&](int i) {
      return pack<u32>([&](int k) {
        Run<u32> run = a.map.row(x(i) + 4 * k, x(i) + 4 * k < length);
        return load<u32>(from + run.offset, !column.zero && !run.zero);
      });
    };
    move_steps<Vector, steps>(fetch, [&](int i, Vector v) {
      if (Slot<u32> slot(x(i), length); !slot.empty()) slot.write(p, v);
    });
  }
  a.map.finish();
}

#define REMAP_PACKED(name, Map) TARGET_KERNEL(name##_packed, Remap<Map>, 4, remap_packed)
#define REMAP_RUNS(name, Map) TARGET_KERNEL(name##_runs, Remap<Map>, 5, remap_runs)
#define REMAP_LONG(name, Map) TARGET_KERNEL(name##_long, Remap<Map>, 4, remap_long)
