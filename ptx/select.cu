// SelectRows and SelectRowsTransposed: the rows of src that a list names.
#include "corner.cuh"
#include "runs.cuh"

template <bool Transposed>
struct Selection : Source {
  Divisor size;  // bytes in an element
  u64 rows;      // of src
  const char* list;
  u64 unchecked;   // indices that the host could not check
  u64* alarms[2];  // the stream's and dst's; ops/select.go reads what they get

  INLINE u32 index(u64 k, bool wanted = true) const { return load<u32>(list + 4 * k, wanted); }

  // find returns where the k-th row of the list is in a column. A row that src lacks is zero.
  template <class Index>
  INLINE Column find(Index k, bool wanted) const {
    u32 row = index(k, wanted);
    return {scaled<Index>(row, size.value), !wanted || row >= rows};
  }

  // finish reports an index that is out of range, unless one has been already.
  INLINE void finish() const {
#pragma unroll 1
    for (u64 k = thread_number<u64>(); k < unchecked; k += u64(gridDim.x) * targetThreads) {
      if (index(k) < rows) continue;
      for (u64* alarm : alarms)
        if (atomicCAS(alarm, 0, 1 + Transposed) == 0) alarm[1] = k, alarm[2] = index(k), alarm[3] = rows;
      return;
    }
  }
};

struct Select : Selection<false> {
  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = size.take(x);
    Column found = find(x, wanted);
    return {found.offset + within, Index(size.value) - within, found.zero};
  }
};

struct SelectTransposed : Selection<true> {
  template <class Index>
  INLINE Column column(Index j, bool wanted) const { return find(j, wanted); }

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = size.take(x);
    return {scaled(x, stride) + within, Index(size.value) - within, !wanted};
  }

  template <class Index>
  INLINE u64 depth(Column column, Run<Index> run) const { return column.offset + size.value - run.left; }
};

// SelectTiled transposes the matrix of the chosen rows, which exists only a tile at a time.
struct SelectTiled {
  Transpose tiles;  // its src is not used
  SelectTransposed map;
  SmallDivisor lanes;  // words in a column of a tile
};

// select_tiled is for small elements in short columns of src. A warp reads from
// one column, and so from a few lines, where a warp along dst would read from 32.
template <class Element>
INLINE void select_tiled(const SelectTiled& a) {
  using Word = typename Element::Word;
  constexpr int inFlight = 16;
  const Tile& t = a.tiles.tile;
  if (Corner c; find_corner(a.tiles, c)) {
    u32 e = a.lanes.quotient(threadIdx.x), step = a.lanes.quotient(targetThreads);
    u32 x = (threadIdx.x - e * a.lanes.value) * sizeof(Word), r = t.size.quotient(x);
    if (e < step && r < c.rows) {
      Column found = a.map.find(u64(c.down) * a.tiles.rows.each + r, true);
      u32 end = min(c.colsLeft, a.tiles.cols.each) + a.tiles.halo;
      if (!c.across) e += a.tiles.halo;
      u64 j = u64(c.across) * a.tiles.cols.each + e - a.tiles.halo, stride = step * a.map.stride;
      const char* p = a.map.base + j * a.map.stride + found.offset + (x - r * t.size.value);
      auto fetch = [&](int i) { return load<Word>(p + i * stride, !found.zero && e + i * step < end); };
#pragma unroll 1
      for (; e < end; e += inFlight * step, p += inFlight * stride)
        move_steps<Word, inFlight>(fetch, [&](int i, u32 w) {
          if (e + i * step < end) tile_store<Word>(Element::place(c.origin + x + (e + i * step) * t.pitch), w);
        });
    }
    __syncthreads();
    write_corner<Element>(a.tiles, c);
  }
  a.map.finish();
}

TARGET_KERNEL(select_tiled_1, SelectTiled, 4, select_tiled<OneWord<u8>>)
TARGET_KERNEL(select_tiled_2, SelectTiled, 4, select_tiled<OneWord<u16>>)
TARGET_KERNEL(select_tiled_4, SelectTiled, 4, select_tiled<OneWord<u32>>)
TARGET_KERNEL(select_tiled_few, SelectTiled, 4, select_tiled<FewBytes>)
REMAP_WORDS(select, Select)
REMAP_RUNS(select, Select)
REMAP_WORDS(select_transposed, SelectTransposed)
REMAP_RUNS(select_transposed, SelectTransposed)
