// How a batch of matrices is cut into tiles for a transpose, and which of them a block has.
#pragma once

#include "axes.cuh"
#include "tile.cuh"

// Cut is the rows or the columns of src, cut into tiles.
struct Cut {
  u64 step;  // bytes from one tile to the next, on the side where they are not contiguous
  int each;  // rows or columns in a tile
  u32 last;  // number of the last tile
  int rest;  // rows or columns in the last tile; 0 or less if it has only a halo
  u32 bytes;  // each, times the element size

  // left counts from tile i to the end, or far enough.
  INLINE int left(u32 i) const { return int(min(last - i, 2u)) * each + rest; }
};

struct Transpose {
  char* dst;
  const char* src;  // halo columns before the first
  Tile tile;
  Cut rows, cols;
  // Where columns of dst are misaligned, each is cut at its own aligned
  // addresses, so that no two blocks share a sector. A block then also needs
  // the last halo columns of the tile before its own.
  u32 halo;
  u32 dense;           // whether a tile is one run of src
  u32 gapless;         // whether each column of src starts where the one before ends
  SmallDivisor width;  // columns in a tile
  // Blocks go across a group of tiles, down the matrix, and on to the next
  // group, so that those in flight together share memory pages on both sides.
  Divisor group, down, groups;
  Axes batch;
};

// Corner is the part of one matrix that a block moves.
struct Corner {
  char* dst;
  const char* src;  // of the halo
  u32 down, across;  // the tile's numbers
  int rowsLeft, colsLeft;  // as Cut counts them
  u32 rows;
  Extent writable;
  u32 origin;  // of the halo in shared memory
};

// find_corner returns false for a block past the matrix's end.
INLINE bool find_corner(const Transpose& a, Corner& c) {
  u32 block = blockIdx.x, across = a.group.take(block), down = a.down.take(block);
  Offsets matrix = {0, 0};
  if (block) {
    across += a.groups.take(block) * u32(a.group.value);
    matrix = a.batch.locate(block);
  }
  if (across > a.cols.last) return false;

  int rows = a.rows.left(down), cols = a.cols.left(across);
  const char* src = a.src + matrix.src + u64(down) * a.rows.bytes + across * a.cols.step;
  c = {a.dst + matrix.dst + u64(across) * a.cols.bytes + down * a.rows.step, src, down, across, rows, cols,
       u32(min(rows, a.rows.each)), {across ? -256 : 0, cols * int(a.tile.size.value)}, origin(src)};
  return true;
}

// write_corner writes a run of dst for each row of the tile.
template <class Element>
INLINE void write_corner(const Transpose& a, const Corner& c) {
  const Tile& t = a.tile;
  write_tile<Element>(t, c.dst, c.rows, c.writable, a.halo * t.size.value,
                      [&](u32 r, u32 e) { return c.origin + r * t.size.value + e * t.pitch; });
}
