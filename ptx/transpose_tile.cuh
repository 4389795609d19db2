// How a batch of matrices is cut into tiles for a transpose, and which tile a block moves.
#pragma once

#include "axes.cuh"
#include "tile.cuh"

// TileAxis is the rows or the columns of src, cut into tiles.
struct TileAxis {
  u64 step;        // bytes from one tile to the next, on the side where they are not contiguous
  int perTile;     // rows or columns in a tile
  u32 lastTile;    // index of the last tile
  int inLastTile;  // rows or columns in it; 0 or less if it has only a halo
  u32 bytes;       // perTile times the element size

  // left counts the rows or columns from tile i on. It stops after three tiles, so that an int holds them.
  INLINE int left(u32 i) const { return int(min(lastTile - i, 2u)) * perTile + inLastTile; }
};

struct TransposeArgs {
  char* dst;
  const char* src;  // moved back by halo columns
  TileLayout tile;
  TileAxis rows, cols;
  // For TransposePad, cols counts zero columns after those of src. Tiles from firstPadded on have some.
  TileAxis srcCols;
  u32 firstPadded, sharedBytes;
  // Where columns of dst are misaligned, each is cut at its own aligned
  // addresses, so that no two blocks share a sector. A block then also needs
  // the last halo columns of the tile before its own.
  u32 halo;
  u32 dense;           // whether a tile is one run of src
  u32 gapless;         // whether each column of src starts where the one before ends
  SmallDivisor width;  // columns in a tile
  u32 groupRows;       // rows in a group of interleave_bytes
  u32 blocksAhead;     // how many blocks of transpose_skewed run at once
  // Blocks go across a group of tiles, down the matrix, and on to the next
  // group, so that those in flight together share memory pages on both sides.
  Divisor group, down, groups;
  BatchAxes batch;
};

// BlockTile is the part of one matrix that a block moves.
struct BlockTile {
  char* dst;
  const char* src;         // where the halo starts
  u32 down, across;        // the tile's row and column among the tiles
  int rowsLeft, colsLeft;  // as TileAxis counts them
  u32 rows;                // in this tile
  Extent writable;         // of each run of dst
  u32 origin;              // where the halo starts in shared memory
};

// locate_tile finds a block's tile. It returns false for a block past the matrix's end.
INLINE bool locate_tile(const TransposeArgs& a, BlockTile& c, u32 block = blockIdx.x) {
  u32 across = a.group.divmod(block), down = a.down.divmod(block);
  Offsets matrix = {0, 0};
  if (block) {
    across += a.groups.divmod(block) * u32(a.group.value);
    matrix = a.batch.locate(block);
  }
  if (across > a.cols.lastTile) return false;

  int rows = a.rows.left(down), cols = a.cols.left(across);
  const char* src = a.src + matrix.src + u64(down) * a.rows.bytes + across * a.cols.step;
  c = {a.dst + matrix.dst + u64(across) * a.cols.bytes + down * a.rows.step, src, down, across, rows, cols,
       u32(min(rows, a.rows.perTile)), {across ? -256 : 0, cols * int(a.tile.size.value)}, origin(src)};
  return true;
}

// TileColumns is the columns of src that a block reads: those of its tile, and of the halo unless that is before the first.
struct TileColumns {
  u32 skipped, count;
  u64 first;

  INLINE TileColumns(const TransposeArgs& a, const BlockTile& c)
      : skipped(c.across ? 0 : a.halo), count(min(c.colsLeft, a.cols.perTile) + a.halo - skipped), first(u64(c.across) * a.cols.perTile - a.halo + skipped) {}
};

// clear_tile zeroes the first bytes of shared memory.
INLINE void clear_tile(u32 bytes) {
#pragma unroll 1
  for (u32 x = 16 * threadIdx.x; x < bytes; x += 16 * blockDim.x) Unswizzled::put(tile_start() + x, zeros());
  __syncthreads();
}

// read_block_tile reads the block's tile.
template <class Element>
INLINE void read_block_tile(const TransposeArgs& a, const BlockTile& c) {
  const TileLayout& t = a.tile;
  const char* src = c.src;
  int size = t.size.value, rows = c.rowsLeft;
  u32 down = c.down, across = c.across;
  int cols = across > a.srcCols.lastTile ? -int(a.halo) : a.srcCols.left(across);
  if (across >= a.firstPadded) clear_tile(a.sharedBytes);
  u32 at = c.origin, runs = min(cols, a.cols.perTile);
  if (across) runs += a.halo;
  else at += a.halo * t.pitch, src += t.src.offset(a.halo);
  int length = c.rows * size;
  bool inner = a.gapless && across > 1 && cols > a.cols.perTile;  // then src goes on past both ends of these columns
  Extent readable = {down || inner ? -16 : 0, rows * size + (inner ? 16 : 0)};
  if (a.dense) {
    readable = {across ? -16 : 0, (cols + int(across ? a.halo : 0)) * length};
    length *= runs, runs = min(runs, 1u);
  }
  read_tile<Element>(t, src, runs, length, readable, [&](u32 r) { return at + r * t.pitch; });
  __syncthreads();
}

// write_transposed writes a run of dst for each row of the tile.
template <class Element>
INLINE void write_transposed(const TransposeArgs& a, const BlockTile& c) {
  const TileLayout& t = a.tile;
  write_tile<Element>(t, c.dst, c.rows, c.writable, a.halo * t.size.value,
                      [&](u32 r, u32 e) { return c.origin + r * t.size.value + e * t.pitch; });
}
