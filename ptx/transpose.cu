// Transposes of a batch of matrices: Transpose, TransposePad, Split, Join and most of Permute.
//
// The host shapes the tile: near square for a large matrix, and long and thin
// for a matrix with one short side. If that side is dense, a tile is a single run there.
#include "transpose_tile.cuh"

template <class Element>
INLINE void transpose(const TransposeArgs& a) {
  BlockTile c;
  if (!locate_tile(a, c)) return;
  prefetch_ends(a.tile, c.dst, c.rows, c.writable);
  read_block_tile<Element>(a, c);
  write_transposed<Element>(a, c);
}

// transpose_bytes transposes four words as a square of bytes.
INLINE Vector transpose_bytes(Vector v) {
  u32 a = __byte_perm(v.x, v.y, 0x5140), b = __byte_perm(v.x, v.y, 0x7362);
  u32 c = __byte_perm(v.z, v.w, 0x5140), d = __byte_perm(v.z, v.w, 0x7362);
  return make_uint4(__byte_perm(a, c, 0x5410), __byte_perm(a, c, 0x7632), __byte_perm(b, d, 0x5410), __byte_perm(b, d, 0x7632));
}

// interleave writes the tile as one run: it has all columns of src, and dst is dense.
template <class Element>
INLINE void interleave(const TransposeArgs& a) {
  const TileLayout& t = a.tile;
  BlockTile c;
  if (!locate_tile(a, c)) return;
  read_block_tile<Element>(a, c);
  u32 wrap = t.size.value - a.width.value * t.pitch;
  write_tile<Element>(t, c.dst, 1, {0, int(c.rows) * c.writable.hi}, 0,
                      [&](u32, u32 e) { return c.origin + e * t.pitch + a.width.quotient(e) * wrap; });
}

// interleave_by_words is interleave for small elements of odd sizes. A thread writes the same word of every group of rows, so it looks up its bytes only once:
//
//   src   a0 a1 a2 a3 a4 a5 a6 a7    dst   |a0 b0 c0 a1|b1 c1 a2 b2|c2 a3 b3 c3|a4 b4 c4 a5|b5 c5 a6 b6|c6 a7 b7 c7|
//         b0 b1 b2 b3 b4 b5 b6 b7               t0          t1          t2          t0          t1          t2
//         c0 c1 c2 c3 c4 c5 c6 c7          '------------- group 0 -------------'------------- group 1 -------------'
INLINE void interleave_by_words(const TransposeArgs& a) {
  const TileLayout& t = a.tile;
  BlockTile c;
  if (!locate_tile(a, c)) return;
  read_block_tile<AnyPitch>(a, c);
  u32 size = t.size.value, length = c.rows * c.writable.hi, group = a.groupRows * c.writable.hi, step = a.groupRows * size;
  auto where = [&](u32 x) {
    u32 e = t.size.quotient(x), row = a.width.quotient(e);
    return c.origin + (e - row * a.width.value) * t.pitch + x + (row - e) * size;
  };
  u32 head = min(-misalignment(c.dst) % 4, length), tail = (length - head) % 4;
  if (u32 x = threadIdx.x < head ? threadIdx.x : length - 1 - (threadIdx.x - head); threadIdx.x < head + tail) store<u8>(c.dst + x, tile_load<u8>(where(x)));

#pragma unroll 1
  for (u32 n = 4 * threadIdx.x; n < group; n += 4 * blockDim.x) {
    u32 x = n - misalignment(c.dst, sectorBytes - 1);  // so that a warp writes whole sectors
    x = min(x, x + group);
    u32 from[] = {where(x), where(x + 1), where(x + 2), where(x + 3)}, on = 0;
    char* p = c.dst + x;
    auto next = [&] { store<u32>(p, bytes_at([&](u32 k) { return from[k] + on; })), p += group, on += step; };
    // All threads have a word in each of these groups.
#pragma unroll 1
    for (; on + 4 * step + size < c.rows * size; x += 4 * group) next(), next(), next(), next();
#pragma unroll 1
    for (; x + 4 <= length; x += group) next();
  }
}

// narrow is for short misaligned columns of dst, evenly spaced, with gaps between them. Those
// have more edges than vectors, so a thread writes the same word of several instead.
template <class Word>
INLINE void narrow(const TransposeArgs& a) {
  const TileLayout& t = a.tile;
  BlockTile c;
  if (!locate_tile(a, c)) return;
  prefetch_ends(t, c.dst, c.rows, c.writable);
  read_block_tile<Swizzled>(a, c);
  u32 length = c.writable.hi;
  prefetch_ends(t, c.dst, c.rows, c.writable, true);

  auto run = [&](u32 thread) { return a.width.quotient(t.size.quotient(thread * sizeof(Word))); };
  u32 r = run(threadIdx.x), step = run(blockDim.x);
  if (r >= step) return;
  u32 x = threadIdx.x * sizeof(Word) - r * length, e = t.size.quotient(x);
  u32 at = c.origin + e * t.pitch + x + (r - e) * t.size.value;
  char* p = c.dst + r * t.dst.stride + x;
#pragma unroll 4
  for (; r < c.rows; r += step, at += step * t.size.value, p += step * t.dst.stride) store<Word>(p, tile_load<Word>(Swizzled::address(at)));
}

// prefetch_later_tile has one warp prefetch the tile of a block that starts about when this one ends, a line of each run.
INLINE void prefetch_later_tile(const TransposeArgs& a) {
  BlockTile c;
  if (u32 block = blockIdx.x + a.blocksAhead; threadIdx.x >= warpThreads || block >= gridDim.x || !locate_tile(a, c, block) || c.across >= a.srcCols.lastTile) return;
#pragma unroll 1
  for (int r = threadIdx.x; r < min(a.srcCols.left(c.across), a.cols.perTile); r += warpThreads) prefetch(c.src + (r + a.halo) * a.tile.src.stride);
}

// skewed is for single bytes where each column of dst has another misalignment.
// Rows would then gather from different columns, with bank conflicts. Instead
// a thread takes four rows of 16 columns as words, and shifts each row's vector
// into place with bytes from the next lane.
template <class Element>
INLINE void skewed(const TransposeArgs& a) {
  const TileLayout& t = a.tile;
  BlockTile c;
  if (!locate_tile(a, c)) return;
  prefetch_ends(t, c.dst, c.rows, c.writable);
  read_block_tile<Element>(a, c);
  prefetch_later_tile(a);  // few of these blocks fit a multiprocessor, and they are long at work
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

TILE_KERNEL(transpose_narrow_1, TransposeArgs, narrow<u8>)
TILE_KERNEL(transpose_narrow_2, TransposeArgs, narrow<u16>)
TILE_KERNEL(transpose_skewed_odd, TransposeArgs, skewed<OddPitch>)
TILE_KERNEL(transpose_skewed, TransposeArgs, skewed<OneWord<u8>>)
TILED(transpose, TransposeArgs, transpose)
TILE_KERNEL(transpose_few, TransposeArgs, transpose<FewBytes>)
TILE_KERNEL(transpose_odd, TransposeArgs, transpose<OddPitch>)
TILED_WIDE(interleave, TransposeArgs, interleave)
TILE_KERNEL(interleave_bytes, TransposeArgs, interleave_by_words)
