// TransposeInPlace of other shapes: copies a list of matrices with long columns,
// each from any place to any other, in one launch. internal/ops/inplace makes the lists.
#include "vector.cuh"

constexpr int warps = 8, inFlight = 4, stretch = inFlight * 32 * 16;

struct Piece {
  char* dst;
  const char* src;
  u64 dstStride, srcStride;
  i64 bytes;  // in a column
  u64 cols;
};

// A warp copies one stretch of one column.
struct Pieces {
  Divisor blocks;     // for a piece
  Divisor stretches;  // in a column
  Piece piece[72];
};

extern "C" __global__ void __launch_bounds__(32 * warps) inplace_copy(Pieces a) {
  u32 index = blockIdx.x, col = a.blocks.take(index) * warps + threadIdx.x / 32;
  i64 x = i64(a.stretches.take(col)) * stretch + threadIdx.x % 32 * 16;
  const Piece& piece = a.piece[index];
  if (col >= piece.cols) return;
  char* dst = piece.dst + col * piece.dstStride;
  x -= misalignment(dst, 31);  // so that no two warps share a sector
  const char* src = piece.src + col * piece.srcStride + x;
  dst += x;

  // The column is bytes [lo, hi), counted from the thread's first vector.
  int lo = max(-x, -16LL), hi = max(min(piece.bytes - x, 2LL * stretch), 0LL), skew = misalignment(src);
  auto inside = [&](int at) { return at - skew >= lo && at + (skew ? 32 - skew : 16) <= hi; };
  Vector low[inFlight] = {}, high[inFlight] = {};
#pragma unroll
  for (int i = 0, at = 0; i < inFlight; i++, at += 32 * 16) {
    if (inside(at)) low[i] = load<Vector>(src + at - skew);
    if (inside(at) && skew) high[i] = load<Vector>(src + at - skew + 16);
  }
#pragma unroll
  for (int i = 0, at = 0; i < inFlight; i++, at += 32 * 16)
    if (inside(at)) store<Vector>(dst + at, realign(low[i], high[i], skew));
#pragma unroll 1
  for (int at = 0; at < min(hi, stretch); at += 32 * 16) {
    int from = max(lo - at, 0), to = min(hi - at, 16);
    if (!inside(at) && from < to) store_clipped(dst + at, load_part(src + at, from, to), from, to);
  }
}
