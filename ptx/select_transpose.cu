// The selections that are transposes with a list on one side.
#include "select_source.cuh"
#include "transpose_tile.cuh"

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
    prefetch_ends(t, c.dst, c.rows, c.writable);
    TileColumns held(a.tiles, c);
    u32 shift = misalignment(c.src), end = shift + c.rows * t.size.value, at = c.origin - shift + held.skipped * t.pitch;
#pragma unroll 1
    for (Cursor w(t.src, c.src - shift); w.inside(t.src, held.count);) {
      Vector vectors[inFlight];
      u32 addresses[inFlight];
#pragma unroll
      for (int i = 0; i < inFlight; i++, w.step(t.src)) {
        addresses[i] = w.r < held.count && w.x < end ? at + w.r * t.pitch + w.x : 0;
        u32 row = a.picks.index(held.first + w.r, addresses[i]);
        vectors[i] = load<Vector>(c.src - shift + w.x + scaled(row, a.picks.rowStride), addresses[i] && row < u32(a.picks.rows));
      }
#pragma unroll
      for (int i = 0; i < inFlight; i++) Element::put(addresses[i], vectors[i], addresses[i]);
    }
    __syncthreads();
    write_transposed<Element>(a.tiles, c);
  }
  a.picks.finish();
}

// SelectFromTileArgs transposes tiles that have all rows of src, and writes the runs that the list names.
struct SelectFromTileArgs {
  TransposeArgs tiles;
  SelectSource picks;
  u32 count;  // of indices
};

// select_from_tile is for a SelectRowsTransposed that needs most sectors of short columns.
template <class Element>
INLINE void select_from_tile(const SelectFromTileArgs& a) {
  const TileLayout& t = a.tiles.tile;
  if (BlockTile c; locate_tile(a.tiles, c)) {
    prefetch_ends(t, c.dst, a.count, c.writable);
    read_block_tile<Element>(a.tiles, c);
    // from turns a gather along a row of the tile into one along the row that the list names, or into zeros if src lacks that.
    auto from = [&](auto gather) {
      return [&, gather](u32 k, int x) {
        u32 row = a.picks.index(k);
        auto where = [&](u32 e) { return c.origin + row * t.size.value + e * t.pitch; };
        return row < c.rows ? gather(where, x + a.tiles.halo * t.size.value) : decltype(gather(where, 0)){};
      };
    };
    write_runs<typename Element::Word>(t, c.dst, a.count, c.writable, from([&](auto where, u32 x) { return Element::gather(t.size, where, x); }),
                                       from([&](auto where, u32 x) { return gather_word<Element>(t.size, where, x); }));
  }
  a.picks.finish();
}

TILED(select_from_tile, SelectFromTileArgs, select_from_tile)
TILE_KERNEL(transpose_picked_1, TransposePickedArgs, transpose_picked<OneWord<u8>>)
TILE_KERNEL(transpose_picked_2, TransposePickedArgs, transpose_picked<OneWord<u16>>)
TILE_KERNEL(transpose_picked_3, TransposePickedArgs, transpose_picked<Triples>)
TILE_KERNEL(transpose_picked_4, TransposePickedArgs, transpose_picked<OneWord<u32>>)
TILE_KERNEL(transpose_picked_4n, TransposePickedArgs, transpose_picked<Element4n>)
TILE_KERNEL(transpose_picked_few, TransposePickedArgs, transpose_picked<FewBytes>)
TILE_KERNEL(transpose_picked_any, TransposePickedArgs, transpose_picked<AnyBytes>)
