// SelectRows and SelectRowsTransposed: the rows of src that a list names.
// To these kernels, the src of SelectCols is one column whose elements are its columns.
#include "columns.cuh"
#include "error_report.cuh"
#include "transpose_tile.cuh"
#include "runs.cuh"

// SelectSource is what the maps of the calls share.
struct SelectSource : Source {
  Divisor size;        // bytes in an element
  u64 rowStride;       // bytes from one row to the next; more than size only for SelectCols
  u64 rows;            // of src
  const char* list;    // of u32 indices
  u64 unchecked;       // how many indices the kernel must check: all, or none if the host did
  ErrorArgs errors;    // ops/select.go reads the report

  INLINE u32 index(u64 k, bool wanted = true) const { return load<u32>(list + 4 * k, wanted); }

  // find returns where the k-th row of the list is in a column. A row that src lacks is zero.
  template <class Index>
  INLINE Column find(Index k, bool wanted) const {
    u32 row = index(k, wanted);
    return {scaled<Index>(row, rowStride), !wanted || row >= rows};
  }

  // finish reports an index that is out of range, unless one has been already.
  INLINE void finish() const {
#pragma unroll 1
    for (u64 k = thread_index<u64>(); k < unchecked; k += u64(gridDim.x) * remapThreads) {
      if (index(k) < rows) continue;
      errors.report(k, index(k), rows);
      return;
    }
  }
};

struct SelectMap : SelectSource {
  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = size.divmod(x);
    Column found = find(x, wanted);
    return {found.offset + within, Index(size.value) - within, found.zero};
  }
};

struct SelectTransposedMap : SelectSource {
  template <class Index>
  INLINE Column column(Index j, bool wanted) const { return find(j, wanted); }

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = size.divmod(x);
    return {scaled(x, stride) + within, Index(size.value) - within, !wanted};
  }

  // With gaps between the rows, each counts as a column by itself.
  template <class Index>
  INLINE u64 offset_in_column(Column column, Run<Index> run) const { return (rowStride == size.value ? column.offset : 0) + size.value - run.left; }
};

// SelectTiledArgs transposes the matrix of the chosen rows, which exists only a tile at a time.
struct SelectTiledArgs {
  TransposeArgs tiles;       // its src is not used
  SelectTransposedMap srcMap;
  SmallDivisor columnWords;  // words in a column of a tile
};

// select_tiled is for small elements in short columns of src. A warp reads from
// one column, and so from a few lines, where a warp along dst would read from 32.
template <class Element>
INLINE void select_tiled(const SelectTiledArgs& a) {
  using Word = typename Element::Word;
  constexpr int inFlight = 16;
  const TileLayout& t = a.tiles.tile;
  if (BlockTile c; locate_tile(a.tiles, c)) {
    u32 e = a.columnWords.quotient(threadIdx.x), step = a.columnWords.quotient(remapThreads);
    u32 x = (threadIdx.x - e * a.columnWords.value) * sizeof(Word), r = t.size.quotient(x);
    if (e < step && r < c.rows) {
      Column found = a.srcMap.find(u64(c.down) * a.tiles.rows.perTile + r, true);
      u32 end = min(c.colsLeft, a.tiles.cols.perTile) + a.tiles.halo;
      if (!c.across) e += a.tiles.halo;
      u64 j = u64(c.across) * a.tiles.cols.perTile + e - a.tiles.halo, stride = step * a.srcMap.stride;
      const char* p = a.srcMap.base + j * a.srcMap.stride + found.offset + (x - r * t.size.value);
      auto fetch = [&](int i) { return load<Word>(p + i * stride, !found.zero && e + i * step < end); };
#pragma unroll 1
      for (; e < end; e += inFlight * step, p += inFlight * stride)
        move_steps<Word, inFlight>(fetch, [&](int i, u32 w) {
          if (e + i * step < end) tile_store<Word>(Element::address(c.origin + x + (e + i * step) * t.pitch), w);
        });
    }
    __syncthreads();
    write_transposed<Element>(a.tiles, c);
  }
  a.srcMap.finish();
}

// TransposePickedArgs transposes the matrix of the columns that a list names.
struct TransposePickedArgs {
  TransposeArgs tiles;  // the columns of its src are aligned vectors, and all start at tiles.src
  SelectSource picks;   // its rows are those columns
};

// transpose_picked is the second pass of a SelectRows whose first has made each row a column.
template <class Element>
INLINE void transpose_picked(const TransposePickedArgs& a) {
  constexpr int inFlight = tileLoads;
  const TileLayout& t = a.tiles.tile;
  if (BlockTile c; locate_tile(a.tiles, c)) {
    u32 skipped = c.across ? 0 : a.tiles.halo, runs = min(c.colsLeft, a.tiles.cols.perTile) + a.tiles.halo - skipped;
    u64 first = u64(c.across) * a.tiles.cols.perTile - a.tiles.halo + skipped;
    u32 shift = misalignment(c.src), end = shift + c.rows * t.size.value, at = c.origin - shift + skipped * t.pitch;
#pragma unroll 1
    for (Cursor w(t.src, c.src - shift); w.inside(t.src, runs);) {
      Vector vectors[inFlight];
      u32 addresses[inFlight];
#pragma unroll
      for (int i = 0; i < inFlight; i++, w.step(t.src)) {
        addresses[i] = w.r < runs && w.x < end ? at + w.r * t.pitch + w.x : 0;
        u32 row = a.picks.index(first + w.r, addresses[i]);
        vectors[i] = load<Vector>(c.src - shift + w.x + scaled(row, a.picks.rowStride), addresses[i] && row < u32(a.picks.rows));
      }
#pragma unroll
      for (int i = 0; i < inFlight; i++)
        if (addresses[i]) Element::put(addresses[i], vectors[i]);
    }
    __syncthreads();
    write_transposed<Element>(a.tiles, c);
  }
  a.picks.finish();
}

TILED(transpose_picked, TransposePickedArgs, transpose_picked)
REMAP_KERNEL(select_tiled_1, SelectTiledArgs, 4, select_tiled<OneWord<u8>>)
REMAP_KERNEL(select_tiled_2, SelectTiledArgs, 4, select_tiled<OneWord<u16>>)
REMAP_KERNEL(select_tiled_4, SelectTiledArgs, 4, select_tiled<OneWord<u32>>)
REMAP_KERNEL(select_tiled_few, SelectTiledArgs, 4, select_tiled<FewBytes>)
REMAP_WORDS(select, SelectMap)
REMAP_RUNS(select, SelectMap)
REMAP_WORDS(select_transposed, SelectTransposedMap)
REMAP_RUNS(select_transposed, SelectTransposedMap)
COLUMNS(select, SelectMap)
COLUMNS_WORDS(select, SelectMap, u16, 2)
COLUMNS_WORDS(select, SelectMap, u32, 4)
