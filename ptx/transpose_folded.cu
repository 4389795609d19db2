// Transposes whose columns count through several axes. Those follow each other in dst, so its runs are long even if
// each axis is short. In src the columns lie anywhere, each with its own misalignment, which is taken out as they are read.
#include "runs.cuh"
#include "transpose_tile.cuh"

struct TransposeFoldedArgs {
  TransposeArgs tiles;  // as if all columns of src were aligned, and started at tiles.src
  BatchAxes cols;
  u32 innerBytes;       // if src has no gaps, how many bytes from its 16th on have two vectors of src after them; or 0
};

// FoldedVector is the vector at byte x of a run of the tile, of which that many bytes are in the run.
struct FoldedVector {
  const char* p;
  int bytes;
  bool whole;  // whether src has all of the aligned vectors that hold those

  INLINE FoldedVector(const TransposeFoldedArgs& a, const BlockTile& c, u32 columnOffset, int x)
      : p(c.src + columnOffset + x), bytes(min(int(c.rows * a.tiles.tile.size.value) - x, 16)) {
    int shift = misalignment(p), end = x - shift + (shift + bytes > 16 ? 32 : 16);
    whole = u32(p - a.tiles.src) - 16 < a.innerBytes || (c.down || x >= shift) && end <= c.rowsLeft * int(a.tiles.tile.size.value);
  }
};

template <class Element>
INLINE void transpose_folded(const TransposeFoldedArgs& a) {
  constexpr int inFlight = tileLoads / 2;
  const TileLayout& t = a.tiles.tile;
  BlockTile c;
  if (!locate_tile(a.tiles, c)) return;
  prefetch_ends(t, c.dst, c.rows, c.writable);
  TileColumns held(a.tiles, c);
  u32 offsets = tile_start() + a.tiles.sharedBytes, at = origin(nullptr) + held.skipped * t.pitch;
#pragma unroll 1
  for (u32 r = threadIdx.x; r < held.count; r += blockDim.x) tile_store<u32>(offsets + 4 * r, a.cols.locate(u32(held.first) + r).src);
  __syncthreads();

  auto vectorAt = [&](const Cursor& w) { return FoldedVector(a, c, tile_load<u32>(offsets + 4 * min(w.r, held.count - 1)), w.x); };
  bool anyCut = false;
#pragma unroll 1
  for (Cursor w(t.src, nullptr); w.inside(t.src, held.count);) {
    Unshifted vectors[inFlight];
    u32 addresses[inFlight], any = 0;
#pragma unroll
    for (int i = 0; i < inFlight; i++, w.step(t.src)) {
      FoldedVector v = vectorAt(w);
      bool wanted = w.r < held.count && v.bytes > 0;
      any |= addresses[i] = wanted && v.whole ? at + w.r * t.pitch + w.x : 0, anyCut |= wanted && !v.whole;
      vectors[i] = load_bytes(v.p, 0, addresses[i] ? v.bytes : 0);
    }
    if (!any) continue;  // as in read_vectors
#pragma unroll
    for (int i = 0; i < inFlight; i++) Element::put(addresses[i], vectors[i].vector(), addresses[i]);
  }
#pragma unroll 1
  for (Cursor w(t.src, nullptr); anyCut && w.inside(t.src, held.count); w.step(t.src))
    if (FoldedVector v = vectorAt(w); v.bytes > 0 && !v.whole) Element::put(at + w.r * t.pitch + w.x, load_part(v.p, 0, v.bytes));
  locate_tile(a.tiles, c, block_index());
  c.origin = origin(nullptr);
  __syncthreads();
  write_transposed<Element>(a.tiles, c);
}

TILE_KERNEL(transpose_folded_1, TransposeFoldedArgs, transpose_folded<OneWord<u8>>)
TILE_KERNEL(transpose_folded_2, TransposeFoldedArgs, transpose_folded<OneWord<u16>>)
TILE_KERNEL(transpose_folded_3, TransposeFoldedArgs, transpose_folded<Triples>)
TILE_KERNEL(transpose_folded_few, TransposeFoldedArgs, transpose_folded<FewBytes>)
TILE_KERNEL(transpose_folded_any, TransposeFoldedArgs, transpose_folded<AnyBytes>)
