// Transposes of a batch of matrices: Transpose, TransposePad, Split, Join and most of Permute.
//
// The host shapes the tile: near square for a large matrix, and long and thin
// for a matrix with one short side. If that side is dense, a tile is a single run there.
#include <type_traits>

#include "transpose_tile.cuh"

// clear_tile zeroes the first bytes of shared memory.
INLINE void clear_tile(u32 bytes) {
#pragma unroll 1
  for (u32 x = 16 * threadIdx.x; x < bytes; x += 16 * blockDim.x) Unswizzled::put(tile_start() + x, zeros());
  __syncthreads();
}

// read_block_tile finds the block's tile and reads it. It returns false for a block past the matrix's end.
template <class Element>
INLINE bool read_block_tile(const TransposeArgs& a, BlockTile& c) {
  if (!locate_tile(a, c)) return false;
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
  return true;
}

template <class Element>
INLINE void transpose(const TransposeArgs& a) {
  if (BlockTile c; read_block_tile<Element>(a, c)) write_transposed<Element>(a, c);
}

// transpose_bytes transposes four words as a square of bytes.
INLINE Vector transpose_bytes(Vector v) {
  u32 a = __byte_perm(v.x, v.y, 0x5140), b = __byte_perm(v.x, v.y, 0x7362);
  u32 c = __byte_perm(v.z, v.w, 0x5140), d = __byte_perm(v.z, v.w, 0x7362);
  return make_uint4(__byte_perm(a, c, 0x5410), __byte_perm(a, c, 0x7632), __byte_perm(b, d, 0x5410), __byte_perm(b, d, 0x7632));
}

// interleave_planes is the end of interleave for three or four columns of bytes, such as an image's planes.
// It reads words of four rows, and transposes them in registers.
INLINE void interleave_planes(const TransposeArgs& a, const BlockTile& c) {
  const TileLayout& t = a.tile;
  auto pixels = [&](u32 row, u32 planes) {
    return transpose_bytes(pack<u32>([&](u32 k) { return k < planes ? word_at<Swizzled>(c.origin + k * t.pitch + row) : 0; }));
  };
  auto vectorAt = [&](u32, u32 x) {
    if (a.width.value == 4) return pixels(x / 4, 4);
    u32 row = x / 3;
    Vector first = pixels(row, 3), second = pixels(row + 4, 3);
    return pack_triples([&](int i) { return word(i < 4 ? first : second, i); }, x - 3 * row);
  };
  auto byteAt = [&](u32, u32 x) {
    u32 row = a.width.quotient(x);
    return tile_load<u8>(Swizzled::address(c.origin + (x - row * a.width.value) * t.pitch + row));
  };
  write_runs<u8>(t, c.dst, 1, {0, int(c.rows) * c.writable.hi}, vectorAt, byteAt);
}

// interleave writes the tile as one run: it has all columns of src, and dst is dense.
template <class Element>
INLINE void interleave(const TransposeArgs& a) {
  const TileLayout& t = a.tile;
  BlockTile c;
  if (!read_block_tile<Element>(a, c)) return;
  if constexpr (std::is_same_v<Element, OneWord<u8>>) {
    if (a.width.value == 3 || a.width.value == 4 && misalignment(c.dst, 3) == 0) return interleave_planes(a, c);
  }
  u32 wrap = t.size.value - a.width.value * t.pitch;
  write_tile<Element>(t, c.dst, 1, {0, int(c.rows) * c.writable.hi}, 0,
                      [&](u32, u32 e) { return c.origin + e * t.pitch + a.width.quotient(e) * wrap; });
}

// narrow is for short misaligned columns of dst, evenly spaced, with gaps between them. Those
// have more edges than vectors, so a thread writes the same word of several instead.
template <class Word>
INLINE void narrow(const TransposeArgs& a) {
  const TileLayout& t = a.tile;
  BlockTile c;
  if (!read_block_tile<Swizzled>(a, c)) return;
  u32 length = c.writable.hi;
#pragma unroll 1
  for (u32 n = threadIdx.x; t.prefetchEnds && n < 2 * c.rows; n += blockDim.x) prefetch(c.dst + n / 2 * t.dst.stride + n % 2 * (length - 1));

  auto run = [&](u32 thread) { return a.width.quotient(t.size.quotient(thread * sizeof(Word))); };
  u32 r = run(threadIdx.x), step = run(blockDim.x);
  if (r >= step) return;
  u32 x = threadIdx.x * sizeof(Word) - r * length, e = t.size.quotient(x);
  u32 at = c.origin + e * t.pitch + x + (r - e) * t.size.value;
  char* p = c.dst + r * t.dst.stride + x;
#pragma unroll 4
  for (; r < c.rows; r += step, at += step * t.size.value, p += step * t.dst.stride) store<Word>(p, tile_load<Word>(Swizzled::address(at)));
}

// skewed is for single bytes where each column of dst has another misalignment.
// Rows would then gather from different columns, with bank conflicts. Instead
// a thread takes four rows of 16 columns as words, and shifts each row's vector
// into place with bytes from the next lane.
template <class Element>
INLINE void skewed(const TransposeArgs& a) {
  const TileLayout& t = a.tile;
  BlockTile c;
  if (!read_block_tile<Element>(a, c)) return;
  auto where = [&](u32 r, u32 e) { return c.origin + r + e * t.pitch; };
  write_edges<u8>(t, c.dst, c.rows, c.writable, [&](u32 r, int x) { return tile_load<u8>(Element::address(where(r, x + a.halo))); });
  constexpr u32 lanes = skewedLanes, warpRows = 4 * warpThreads / lanes;
  u32 column = threadIdx.x % lanes * 16, whole = max(c.writable.hi - 15 - c.writable.lo, 0);
  // A warp stays together for the shuffles.
#pragma unroll 1
  for (u32 first = threadIdx.x / lanes * 4; first / warpRows * warpRows < c.rows; first += blockDim.x / lanes * 4) {
    Vector squares[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
      // Columns four apart have the same misalignment, which is so worked out only once.
      squares[i] = transpose_bytes(pack<u32>([&](int k) {
        u32 at = where(first, column + k), low = (at & ~3) + 4 * i * t.pitch;
        return __funnelshift_r(tile_load<u32>(Element::address(low)), tile_load<u32>(Element::address(low + 4)), 8 * at);
      }));
    }
    char* start = c.dst + first * t.dst.stride;
#pragma unroll
    for (int r = 0; r < 4; r++, start += t.dst.stride) {
      Vector own = pack<u32>([&](int i) { return word(squares[i], r); });
      Vector next = pack<u32>([&](int i) { return __shfl_down_sync(~0u, word(own, i), 1); });
      u32 shift = (a.halo - misalignment(start)) % 16;
      int x = column + shift - a.halo;
      bool wanted = first + r < c.rows && x + misalignment(start, t.cutMask) < t.dst.bytes && u32(x - c.writable.lo) < whole;
      store<Vector>(start + x, realign(own, next, shift), wanted);
    }
  }
}

// An odd pitch spreads the lanes over the banks without a swizzle.
using OddPitch = OneWord<u8, Unswizzled>;

TILE_KERNEL(transpose_narrow_1, TransposeArgs, narrow<u8>)
TILE_KERNEL(transpose_narrow_2, TransposeArgs, narrow<u16>)
TILE_KERNEL(transpose_skewed_odd, TransposeArgs, skewed<OddPitch>)
TILE_KERNEL(transpose_skewed, TransposeArgs, skewed<OneWord<u8>>)
TILED(transpose, TransposeArgs, transpose)
TILED(interleave, TransposeArgs, interleave)
