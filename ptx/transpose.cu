// Transposes of a batch of matrices: Transpose, Split, Join and most of Permute.
//
// The host shapes the tile: near square for a large matrix, and as long as it
// is thin for a skinny one, whose dense side is then a single run.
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
  SmallDivisor width;  // columns in a tile
  // Blocks go across a group of tiles, down the matrix, and on to the next
  // group, so that those in flight together share memory pages on both sides.
  Divisor group, down, groups;
  Axes batch;
};

// Corner is the part of one matrix that a block moves.
struct Corner {
  char* dst;
  u32 rows;
  Extent writable;
  u32 origin;  // of the halo in shared memory
};

// read_corner reads the block's tile. It returns false for a block past the matrix's end.
template <class Element>
INLINE bool read_corner(const Transpose& a, Corner& c) {
  const Tile& t = a.tile;
  u32 block = blockIdx.x, across = a.group.take(block), down = a.down.take(block);
  Offsets matrix = {0, 0};
  if (block) {
    across += a.groups.take(block) * u32(a.group.value);
    matrix = a.batch.locate(block);
  }
  if (across > a.cols.last) return false;

  int size = t.size.value, rows = a.rows.left(down), cols = a.cols.left(across);
  const char* src = a.src + matrix.src + u64(down) * a.rows.bytes + across * a.cols.step;
  c = {a.dst + matrix.dst + u64(across) * a.cols.bytes + down * a.rows.step, u32(min(rows, a.rows.each)),
       {across ? -256 : 0, cols * size}, origin(src)};

  u32 at = c.origin, runs = min(cols, a.cols.each);
  if (across) runs += a.halo;
  else at += a.halo * t.pitch, src += t.src.offset(a.halo);
  int length = c.rows * size;
  Extent readable = {down ? -16 : 0, rows * size};
  if (a.dense) {
    readable = {across ? -16 : 0, (cols + int(across ? a.halo : 0)) * length};
    length *= runs, runs = 1;
  }
  read_tile<Element>(t, src, runs, length, readable, [&](u32 r) { return at + r * t.pitch; });
  __syncthreads();
  return true;
}

// transpose writes a run of dst for each row of the tile.
template <class Element>
INLINE void transpose(const Transpose& a) {
  const Tile& t = a.tile;
  Corner c;
  if (!read_corner<Element>(a, c)) return;
  write_tile<Element>(t, c.dst, c.rows, c.writable, a.halo * t.size.value,
                      [&](u32 r, u32 e) { return c.origin + r * t.size.value + e * t.pitch; });
}

// interleave writes the tile as one run: it has all columns of src, and dst is dense.
template <class Element>
INLINE void interleave(const Transpose& a) {
  const Tile& t = a.tile;
  Corner c;
  if (!read_corner<Element>(a, c)) return;
  u32 wrap = t.size.value - a.width.value * t.pitch;
  write_tile<Element>(t, c.dst, 1, {0, int(c.rows) * c.writable.hi}, 0,
                      [&](u32, u32 e) { return c.origin + e * t.pitch + a.width.quotient(e) * wrap; });
}

// turn transposes four words as a square of bytes.
INLINE Vector turn(Vector v) {
  u32 a = __byte_perm(v.x, v.y, 0x5140), b = __byte_perm(v.x, v.y, 0x7362);
  u32 c = __byte_perm(v.z, v.w, 0x5140), d = __byte_perm(v.z, v.w, 0x7362);
  return make_uint4(__byte_perm(a, c, 0x5410), __byte_perm(a, c, 0x7632), __byte_perm(b, d, 0x5410), __byte_perm(b, d, 0x7632));
}

// skewed is for single bytes and misaligned columns of dst. There
// each row would gather from other columns, and the banks would clash. Instead
// a thread takes four rows of 16 columns as words, and shifts each row's vector
// into place with bytes from the next lane.
template <class Element>
INLINE void skewed(const Transpose& a) {
  const Tile& t = a.tile;
  Corner c;
  if (!read_corner<Element>(a, c)) return;
  auto where = [&](u32 r, u32 e) { return c.origin + r + e * t.pitch; };
  write_edges<Element>(t, c.dst, c.rows, c.writable, a.halo, where);
  constexpr u32 lanes = 8;  // across a tile and its halo
  u32 column = threadIdx.x % lanes * 16, whole = max(c.writable.hi - 15 - c.writable.lo, 0);
  // A warp, which has 16 rows, stays together for the shuffles.
#pragma unroll 1
  for (u32 first = threadIdx.x / lanes * 4; (first & ~15) < c.rows; first += blockDim.x / lanes * 4) {
    Vector squares[4];
#pragma unroll
    for (int i = 0; i < 4; i++) squares[i] = turn(pack<u32>([&](int k) { return word_at<Element>(where(first, column + 4 * i + k)); }));
    char* start = c.dst + first * t.dst.stride;
#pragma unroll
    for (int r = 0; r < 4; r++, start += t.dst.stride) {
      Vector own = pack<u32>([&](int i) { return word(squares[i], r); });
      Vector next = pack<u32>([&](int i) { return __shfl_down_sync(~0u, word(own, i), 1); });
      u32 shift = (a.halo - misalignment(start)) % 16;
      int x = column + shift - a.halo;
      bool wanted = first + r < c.rows && x + misalignment(start, t.mask) < t.dst.bytes && u32(x - c.writable.lo) < whole;
      store<Vector>(start + x, realign(own, next, shift), wanted);
    }
  }
}

// An odd pitch spreads the lanes over the banks without a swizzle.
using OddPitch = OneWord<u8, Plain>;

TILE_KERNEL(transpose_skewed_odd, Transpose, skewed<OddPitch>)
TILE_KERNEL(transpose_skewed, Transpose, skewed<OneWord<u8>>)
TILED(transpose, Transpose, transpose)
TILED(interleave, Transpose, interleave)
