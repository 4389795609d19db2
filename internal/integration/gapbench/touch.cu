// Columns is the bytes of a matrix with gaps.
struct Columns {
  unsigned first, length, stride;
  unsigned end;  // of the last column
};

// touch writes each sector that lies within a column, and a single byte of every other sector that the columns reach.
// It also reads src once, in order. A thread has half a sector of dst.
extern "C" __global__ void touch(unsigned char* dst, Columns c, const unsigned* src, size_t srcVectors, bool prefetch) {
  unsigned n = blockIdx.x * blockDim.x + threadIdx.x, at = 16 * n, sector = at / 32 * 32;
  unsigned own = max(sector, c.first), x = (own - c.first) % c.stride;  // own becomes the first byte of a column from the sector on
  if (x >= c.length) own += c.stride - x, x = 0;
  bool reached = own < min(sector + 32, c.end), whole = reached && own == sector && x + 32 <= c.length, cut = reached && !whole && at == sector;
  if (cut && prefetch) asm volatile("prefetch.global.L2 [%0];" ::"l"(dst + own));

  unsigned sum = n + 1;
#pragma unroll 4
  for (size_t i = n; i < srcVectors; i += gridDim.x * blockDim.x) {
    uint4 v = reinterpret_cast<const uint4*>(src)[i];
    sum += v.x + v.y + v.z + v.w;
  }
  // The test of the sum keeps the loads in threads that have nothing to write.
  if (whole) *reinterpret_cast<uint4*>(dst + at) = make_uint4(sum, n, sum, n);
  else if (cut || sum == 0) dst[cut ? own : c.first] = sum;
}
