// The kernels of testdata/kernels, as a CUDA programmer would write them.
// A kernel that is a `for` loop in Go takes its counts first, and has a thread for each index.

#include <cfloat>
#include <cstdint>

#define KERNEL extern "C" __global__ void
#define IN(T) const T *__restrict__
#define OUT(T) T *__restrict__
#define INDEX(axis) int(blockIdx.axis * blockDim.axis + threadIdx.axis)

KERNEL Saxpy(int n, OUT(float) y, float a, IN(float) x) {
  int i = INDEX(x);
  if (i < n) y[i] += a * x[i];
}

KERNEL LeakyRelu(int n, OUT(float) y, IN(float) x) {
  int i = INDEX(x);
  if (i < n) y[i] = x[i] > 0 ? x[i] : 0.01f * x[i];
}

KERNEL Gelu(int n, OUT(float) y, IN(float) x) {
  int i = INDEX(x);
  if (i >= n) return;
  float v = x[i];
  y[i] = 0.5f * v * (1 + tanhf(0.7978846f * (v + 0.044715f * v * v * v)));
}

KERNEL Gray(int n, OUT(uint8_t) dst, IN(uchar4) src) {
  int i = INDEX(x);
  if (i >= n) return;
  uchar4 p = src[i];
  dst[i] = (299 * p.x + 587 * p.y + 114 * p.z) / 1000;
}

KERNEL Transpose(OUT(float) dst, IN(float) src, int n) {
  __shared__ float tile[32][33];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int k = 0; k < 32; k += 8)
    if (x < n && y + k < n) tile[threadIdx.y + k][threadIdx.x] = src[(y + k) * n + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
  for (int k = 0; k < 32; k += 8)
    if (x < n && y + k < n) dst[(y + k) * n + x] = tile[threadIdx.x][threadIdx.y + k];
}

KERNEL Heat2D(int, int, OUT(float) dst, IN(float) src, int w, int h) {
  int x = INDEX(x), y = INDEX(y);
  if (x == 0 || y == 0 || x >= w - 1 || y >= h - 1) return;
  int i = y * w + x;
  dst[i] = src[i] + 0.2f * (src[i - 1] + src[i + 1] + src[i - w] + src[i + w] - 4 * src[i]);
}

KERNEL Heat3D(int, int, int, OUT(float) dst, IN(float) src, int n) {
  int x = INDEX(x), y = INDEX(y), z = INDEX(z);
  if (x == 0 || y == 0 || z == 0 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  int i = (z * n + y) * n + x;
  dst[i] = src[i] + 0.1f * (src[i - 1] + src[i + 1] + src[i - n] + src[i + n] + src[i - n * n] + src[i + n * n] - 6 * src[i]);
}

KERNEL Blur(int, int, OUT(float) dst, IN(float) src, int w, int h) {
  const float binomial[5] = {1.f / 16, 4.f / 16, 6.f / 16, 4.f / 16, 1.f / 16};
  int x = INDEX(x), y = INDEX(y);
  if (x >= w || y >= h) return;
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++)
    for (int dx = -2; dx <= 2; dx++)
      sum += binomial[dy + 2] * binomial[dx + 2] * src[min(max(y + dy, 0), h - 1) * w + min(max(x + dx, 0), w - 1)];
  dst[y * w + x] = sum;
}

struct Add {
  __device__ float operator()(float a, float b) const { return a + b; }
};

struct Larger {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class Op> __device__ float warpReduce(float v, Op op) {
  for (int mask = 16; mask > 0; mask /= 2) v = op(v, __shfl_xor_sync(~0u, v, mask));
  return v;
}

// Every thread of a block of 256 gets the result.
template <class Op> __device__ float blockReduce(float v, Op op, float identity) {
  __shared__ float scratch[8];
  int lane = threadIdx.x % 32;
  v = warpReduce(v, op);
  if (lane == 0) scratch[threadIdx.x / 32] = v;
  __syncthreads();
  v = warpReduce(lane < 8 ? scratch[lane] : identity, op);
  __syncthreads();
  return v;
}

KERNEL Dot(OUT(float) result, int n, IN(float) x, IN(float) y) {
  float sum = 0;
  for (int i = INDEX(x); i < n; i += gridDim.x * blockDim.x) sum += x[i] * y[i];
  sum = blockReduce(sum, Add(), 0);
  if (threadIdx.x == 0) atomicAdd(result, sum);
}

KERNEL RowSums(OUT(float) sums, IN(float) x, int cols) {
  int row = blockIdx.x;
  float sum = 0;
  for (int j = threadIdx.x; j < cols; j += 256) sum += x[row * cols + j];
  sum = blockReduce(sum, Add(), 0);
  if (threadIdx.x == 0) sums[row] = sum;
}

KERNEL Softmax(OUT(float) y, IN(float) x, int cols) {
  const float *in = x + blockIdx.x * cols;
  float *out = y + blockIdx.x * cols;
  float top = -FLT_MAX, sum = 0;
  for (int j = threadIdx.x; j < cols; j += 256) top = fmaxf(top, in[j]);
  top = blockReduce(top, Larger(), -FLT_MAX);
  for (int j = threadIdx.x; j < cols; j += 256) sum += expf(in[j] - top);
  float scale = 1 / blockReduce(sum, Add(), 0);
  for (int j = threadIdx.x; j < cols; j += 256) out[j] = expf(in[j] - top) * scale;
}

KERNEL Histogram(OUT(uint32_t) counts, IN(uint8_t) data, int n) {
  __shared__ uint32_t local[256];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = INDEX(x); i < n; i += gridDim.x * blockDim.x) atomicAdd(&local[data[i]], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], local[threadIdx.x]);
}

KERNEL MatmulNaive(int, int, OUT(float) c, IN(float) a, IN(float) b, int n) {
  int i = INDEX(x), j = INDEX(y);
  if (i >= n || j >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[k * n + i] * b[j * n + k];
  c[j * n + i] = sum;
}

KERNEL __launch_bounds__(1024) MatmulTiled(OUT(float) c, IN(float) a, IN(float) b, int n) {
  __shared__ float as[32][32], bs[32][32];
  int tx = threadIdx.x, ty = threadIdx.y, i = INDEX(x), j = INDEX(y);
  float sum = 0;
  for (int k0 = 0; k0 < n; k0 += 32) {
    as[ty][tx] = a[(k0 + ty) * n + i];
    bs[ty][tx] = b[j * n + k0 + tx];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; k++) sum += as[k][tx] * bs[ty][k];
    __syncthreads();
  }
  c[j * n + i] = sum;
}

KERNEL __launch_bounds__(256) MatmulRegisters(OUT(float) c, IN(float) a, IN(float) b, int n) {
  __shared__ float as[8][128], bs[8][128];
  int id = threadIdx.x, row0 = blockIdx.x * 128, col0 = blockIdx.y * 128, tx = id % 16, ty = id / 16;
  float acc[8][8] = {};
  for (int k0 = 0; k0 < n; k0 += 8) {
#pragma unroll
    for (int part = 0; part < 4; part++) {
      as[id / 128 + 2 * part][id % 128] = a[(k0 + id / 128 + 2 * part) * n + row0 + id % 128];
      bs[id % 8][id / 8 + 32 * part] = b[(col0 + id / 8 + 32 * part) * n + k0 + id % 8];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; k++)
      for (int j = 0; j < 8; j++)
        for (int i = 0; i < 8; i++) acc[j][i] += as[k][tx + 16 * i] * bs[k][ty * 8 + j];
    __syncthreads();
  }
#pragma unroll
  for (int j = 0; j < 8; j++)
    for (int i = 0; i < 8; i++) c[(col0 + ty * 8 + j) * n + row0 + tx + 16 * i] = acc[j][i];
}

KERNEL SpmvThread(int rows, OUT(float) y, IN(int) starts, IN(int) cols, IN(float) values, IN(float) x) {
  int row = INDEX(x);
  if (row >= rows) return;
  float sum = 0;
  for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[cols[j]];
  y[row] = sum;
}

KERNEL SpmvWarp(OUT(float) y, IN(int) starts, IN(int) cols, IN(float) values, IN(float) x, int rows) {
  int row = INDEX(x) / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  float sum = 0;
  for (int j = starts[row] + lane; j < starts[row + 1]; j += 32) sum += values[j] * x[cols[j]];
  sum = warpReduce(sum, Add());
  if (lane == 0) y[row] = sum;
}

KERNEL Nbody(int, OUT(float4) pull, IN(float4) bodies, int n) {
  int i = INDEX(x);
  if (i >= n) return;
  float4 sum = {}, own = bodies[i];
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
    float r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), f = other.w * r * r * r;
    sum.x += f * dx, sum.y += f * dy, sum.z += f * dz;
  }
  pull[i] = sum;
}

constexpr uint32_t prime = (1u << 31) - (1u << 27) + 1, primeInverse = prime - 2;

__device__ uint32_t addMod(uint32_t a, uint32_t b) {
  uint32_t s = a + b;
  return s >= prime ? s - prime : s;
}

__device__ uint32_t subMod(uint32_t a, uint32_t b) { return addMod(a, prime - b); }

__device__ uint32_t mulMod(uint32_t a, uint32_t b) {
  uint64_t product = uint64_t(a) * b;
  return addMod((product + uint64_t(uint32_t(product) * primeInverse) * prime) >> 32, 0);
}

KERNEL NttStage(int n, OUT(uint32_t) x, IN(uint32_t) twiddles, int half) {
  int i = INDEX(x);
  if (i >= n) return;
  int k = i % half, j = i / half * 2 * half + k;
  uint32_t a = x[j], b = mulMod(x[j + half], twiddles[k]);
  x[j] = addMod(a, b), x[j + half] = subMod(a, b);
}

KERNEL NttShared(OUT(uint32_t) x, IN(uint32_t) twiddles) {
  __shared__ uint32_t s[1024];
  int id = threadIdx.x, first = blockIdx.x * 1024;
  s[id] = x[first + id], s[id + 512] = x[first + id + 512];
  __syncthreads();
#pragma unroll
  for (int half = 1; half < 1024; half *= 2) {
    int k = id % half, j = id / half * 2 * half + k;
    uint32_t a = s[j], b = mulMod(s[j + half], twiddles[half + k]);
    s[j] = addMod(a, b), s[j + half] = subMod(a, b);
    __syncthreads();
  }
  x[first + id] = s[id], x[first + id + 512] = s[id + 512];
}

template <int n> struct alignas(16) Words {
  uint32_t w[n];
  __device__ uint32_t &operator[](int i) { return w[i]; }
};

__device__ uint32_t power7(uint32_t x) {
  uint32_t x2 = mulMod(x, x);
  return mulMod(mulMod(x2, x2), mulMod(x2, x));
}

__device__ __forceinline__ void mixFull(Words<16> &s) {
  for (int i = 0; i < 16; i += 4) {
    uint32_t a = s[i], b = s[i + 1], c = s[i + 2], d = s[i + 3], sum = addMod(addMod(a, b), addMod(c, d));
    s[i] = addMod(addMod(sum, a), addMod(b, b)), s[i + 1] = addMod(addMod(sum, b), addMod(c, c));
    s[i + 2] = addMod(addMod(sum, c), addMod(d, d)), s[i + 3] = addMod(addMod(sum, d), addMod(a, a));
  }
  uint32_t sums[4];
  for (int i = 0; i < 4; i++) sums[i] = addMod(addMod(s[i], s[i + 4]), addMod(s[i + 8], s[i + 12]));
  for (int i = 0; i < 16; i++) s[i] = addMod(s[i], sums[i % 4]);
}

__device__ __forceinline__ void fullRounds(Words<16> &s, IN(uint32_t) constants) {
  for (int round = 0; round < 4; round++) {
#pragma unroll
    for (int i = 0; i < 16; i++) s[i] = power7(addMod(s[i], constants[16 * round + i]));
    mixFull(s);
  }
}

KERNEL Poseidon2(int n, OUT(Words<16>) states, IN(uint32_t) constants) {
  int i = INDEX(x);
  if (i >= n) return;
  Words<16> s = states[i];
  mixFull(s);
  fullRounds(s, constants);
  for (int round = 0; round < 13; round++) {
    s[0] = power7(addMod(s[0], constants[128 + round]));
    uint32_t sum = 0;
    for (int j = 0; j < 16; j++) sum = addMod(sum, s[j]);
    for (int j = 0; j < 16; j++) s[j] = addMod(sum, mulMod(s[j], constants[141 + j]));
  }
  fullRounds(s, constants + 64);
  states[i] = s;
}

struct alignas(16) Element {
  uint64_t limb[4];
};

__device__ __forceinline__ Element mul(const Element &x, const Element &y) {
  using Wide = unsigned __int128;
  const uint64_t modulus[4] = {0x43e1f593f0000001, 0x2833e84879b97091, 0xb85045b68181585d, 0x30644e72e131a029};
  Element t = {}, less;
#pragma unroll
  for (int i = 0; i < 4; i++) {
    Wide a = Wide(x.limb[0]) * y.limb[i] + t.limb[0];
    uint64_t m = uint64_t(a) * 0xc2e1f593efffffff;
    Wide c = Wide(m) * modulus[0] + uint64_t(a);
#pragma unroll
    for (int j = 1; j < 4; j++) {
      a = Wide(x.limb[j]) * y.limb[i] + t.limb[j] + uint64_t(a >> 64);
      c = Wide(m) * modulus[j] + uint64_t(a) + uint64_t(c >> 64);
      t.limb[j - 1] = uint64_t(c);
    }
    t.limb[3] = uint64_t(a >> 64) + uint64_t(c >> 64);
  }
  uint64_t borrow = 0;
#pragma unroll
  for (int i = 0; i < 4; i++) {
    Wide d = Wide(t.limb[i]) - modulus[i] - borrow;
    less.limb[i] = uint64_t(d), borrow = uint64_t(d >> 64) & 1;
  }
  return borrow ? t : less;
}

KERNEL FieldMul(int n, OUT(Element) z, IN(Element) x, IN(Element) y) {
  int i = INDEX(x);
  if (i >= n) return;
  Element a = x[i], b = y[i];
  z[i] = mul(a, b);
}

KERNEL FieldPower(int n, OUT(Element) z, IN(Element) x, uint32_t exponent) {
  int i = INDEX(x);
  if (i >= n) return;
  Element base = x[i], result = base;
  for (int bit = 30 - __clz(exponent); bit >= 0; bit--) {
    result = mul(result, result);
    if (exponent >> bit & 1) result = mul(result, base);
  }
  z[i] = result;
}

__constant__ uint32_t roundConstants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

__device__ uint32_t rotr(uint32_t x, int n) { return __funnelshift_r(x, x, n); }

KERNEL Sha256(int n, OUT(Words<8>) digests, IN(Words<16>) blocks) {
  int i = INDEX(x);
  if (i >= n) return;
  Words<16> block = blocks[i];
  uint32_t w[64];
#pragma unroll
  for (int j = 0; j < 16; j++) w[j] = block[j];
#pragma unroll
  for (int j = 16; j < 64; j++) {
    uint32_t x = w[j - 15], y = w[j - 2];
    w[j] = w[j - 16] + (rotr(x, 7) ^ rotr(x, 18) ^ x >> 3) + w[j - 7] + (rotr(y, 17) ^ rotr(y, 19) ^ y >> 10);
  }
  Words<8> initial = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}, s = initial;
#pragma unroll
  for (int j = 0; j < 64; j++) {
    uint32_t t1 = s[7] + (rotr(s[4], 6) ^ rotr(s[4], 11) ^ rotr(s[4], 25)) + ((s[4] & s[5]) ^ (~s[4] & s[6])) + roundConstants[j] + w[j];
    uint32_t t2 = (rotr(s[0], 2) ^ rotr(s[0], 13) ^ rotr(s[0], 22)) + ((s[0] & s[1]) ^ (s[0] & s[2]) ^ (s[1] & s[2]));
    s = {t1 + t2, s[0], s[1], s[2], s[3] + t1, s[4], s[5], s[6]};
  }
  for (int j = 0; j < 8; j++) s[j] += initial[j];
  digests[i] = s;
}

KERNEL Fnv(int n, OUT(uint64_t) hashes, IN(uint8_t) keys, int size) {
  int i = INDEX(x);
  if (i >= n) return;
  uint64_t h = 14695981039346656037u;
  for (int j = 0; j < size; j++) h = (h ^ keys[i * size + j]) * 1099511628211;
  hashes[i] = h;
}

KERNEL Mandelbrot(int, int h, OUT(int) steps, int w, float scale, int limit) {
  int px = INDEX(x), py = INDEX(y), n = 0;
  if (px >= w || py >= h) return;
  float cx = fmaf(px, scale, -2), cy = fmaf(py, scale, -1.25f), x = 0, y = 0;
  for (; n < limit && fmaf(x, x, y * y) <= 4; n++) {
    float next = fmaf(x, x, fmaf(-y, y, cx));
    y = fmaf(x + x, y, cy), x = next;
  }
  steps[py * w + px] = n;
}

KERNEL Collatz(int total, OUT(int) steps) {
  int i = INDEX(x), count = 0;
  if (i >= total) return;
  for (long long n = i + 1; n != 1; count++) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  steps[i] = count;
}

KERNEL Search(int total, OUT(int) places, IN(int) keys, IN(int) sorted, int n) {
  int i = INDEX(x), low = 0, high = n;
  if (i >= total) return;
  while (low < high) {
    int mid = (low + high) / 2;
    if (sorted[mid] < keys[i]) low = mid + 1;
    else high = mid;
  }
  places[i] = low;
}
