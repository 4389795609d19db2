// Columns that repeat a short period many times. A thread's step is a multiple
// of the period, so it puts one vector together and stores it at every step.
#pragma once

#include "runs.cuh"

// repeat fills dst from a map in which a column of src is one period.
template <class Map>
INLINE void repeat(const DstLayout& dst, const Map& map) {
  Position<u64> at = locate(dst, 16);
  if (!at.inside(dst)) return;
  Column column = map.column(at.j, true);
  char* p = dst.base + at.j * dst.stride;
  u64 x = at.x - misalignment(p, dst.startMask);

  Run<u64> run = map.row(x + dst.step, true);
  const char *start = map.base + column.offset, *end = start + run.offset + run.left, *from = start + run.offset;
  auto next = [&](auto word) {
    u32 w = map.template fetch<decltype(word)>(from, true);
    if ((from += sizeof(word)) == end) from = start;
    return w;
  };
  Vector v;
  if ((u64(start) | u64(from) | u64(end)) % 4 == 0) v = pack<u32>([&](int) { return next(u32()); });
  else v = pack<u8>([&](int) { return next(u8()); });

  prefetch_ends(dst, at, p);
  u64 first = x, last = dst.length - 16, cut = dst.length;
#pragma unroll 4
  for (u32 i = 0; i < dst.steps; i++, x += dst.step) {
    store<Vector>(p + x, v, x <= last);
    if (x - last < 16) cut = x;
  }
  // The loop has left out the vectors that the column's ends cut. Only the first step can be cut by the start.
  if (DstVector<u64> out(first, dst.length); out.lo) out.write(p, v);
  if (cut > last && cut < dst.length) store_part(p + cut, v, 0, dst.length - cut);
}
