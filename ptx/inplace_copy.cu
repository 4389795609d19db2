// TransposeInPlace of other shapes: copies a list of matrices with long columns,
// each from any place to any other, in one launch. internal/ops/inplace makes the lists.
#include "vector.cuh"

struct MatrixCopy {
  char* dst;
  const char* src;
  u64 dstStride, srcStride;
  i64 bytes;  // in a column
  u64 cols;
};

// A warp copies one chunk of one column, copyChunkBytes long.
struct CopyListArgs {
  Divisor blocks;  // for each copy
  Divisor chunks;  // in a column
  MatrixCopy copies[copiesPerLaunch];
};

extern "C" __global__ void __launch_bounds__(32 * copyWarps) inplace_copy(CopyListArgs a) {
  u32 index = blockIdx.x, col = a.blocks.divmod(index) * copyWarps + threadIdx.x / 32;
  i64 x = i64(a.chunks.divmod(col)) * copyChunkBytes + threadIdx.x % 32 * 16;
  const MatrixCopy& copy = a.copies[index];
  if (col >= copy.cols) return;
  char* dst = copy.dst + col * copy.dstStride;
  x -= misalignment(dst, 31);  // so that no two warps share a sector
  const char* src = copy.src + col * copy.srcStride + x;
  dst += x;

  // The column is bytes [lo, hi), counted from the thread's first vector.
  int lo = max(-x, -16LL), hi = max(min(copy.bytes - x, 2LL * copyChunkBytes), 0LL), shift = misalignment(src);
  auto inside = [&](int at) { return at - shift >= lo && at + (shift ? 32 - shift : 16) <= hi; };
  Vector low[copyLoads] = {}, high[copyLoads] = {};
#pragma unroll
  for (int i = 0, at = 0; i < copyLoads; i++, at += 32 * 16) {
    if (inside(at)) low[i] = load<Vector>(src + at - shift);
    if (inside(at) && shift) high[i] = load<Vector>(src + at - shift + 16);
  }
#pragma unroll
  for (int i = 0, at = 0; i < copyLoads; i++, at += 32 * 16)
    if (inside(at)) store<Vector>(dst + at, realign(low[i], high[i], shift));
#pragma unroll 1
  for (int at = 0; at < min(hi, copyChunkBytes); at += 32 * 16) {
    int from = max(lo - at, 0), to = min(hi - at, 16);
    if (!inside(at) && from < to) store_clipped(dst + at, load_part(src + at, from, to), from, to);
  }
}
