// Columns is the bytes of a matrix with gaps.
struct Columns {
  size_t first, length, stride;
  unsigned halves;  // of the sectors that can hold a column
  unsigned count;   // halves in all columns
};

// touch writes each sector of the columns that lies within one, and a single byte of every other sector that they reach.
// It also reads src once, in order. A thread has half a sector of dst.
extern "C" __global__ void touch(unsigned char* dst, Columns c, const unsigned* src, size_t srcVectors, bool prefetch) {
  unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
  if (n >= c.count) return;
  size_t start = c.first + n / c.halves * c.stride, end = start + c.length;
  size_t at = start / 32 * 32 + n % c.halves * 16, sector = at / 32 * 32;
  bool whole = sector >= start && sector + 32 <= end, cut = !whole && at == sector && at < end;
  if (cut && prefetch) asm volatile("prefetch.global.L2 [%0];" ::"l"(dst + max(at, start)));

  // The test of the sum below keeps these loads in threads that have nothing to write.
  unsigned sum = n;
#pragma unroll 4
  for (size_t i = n; i < srcVectors; i += c.count) {
    uint4 v = reinterpret_cast<const uint4*>(src)[i];
    sum += v.x + v.y + v.z + v.w;
  }
  if (whole) *reinterpret_cast<uint4*>(dst + at) = make_uint4(sum, n, sum, n);
  else if (cut || sum == 0) dst[min(max(at, start), end - 1)] = sum;
}
