// Each thread hashes one message of len bytes, short enough for one block.
#include "common.cuh"

// The fractions of the square and cube roots of the first primes.
__constant__ u32 IV[8] = {
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
};
__constant__ u32 K[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

__device__ inline u32 rotr(u32 x, int n) { return __funnelshift_r(x, x, n); }
__device__ inline u64 rotl(u64 x, int n) { return x << n | x >> (-n & 63); }

KERNEL sha256(const u8* in, int len, u32* out) {
    u32 w[16] = {}, s[8];
    for (int i = 0; i <= len; i++) w[i / 4] |= (i < len ? in[thread_id() * len + i] : 0x80u) << (24 - i % 4 * 8);
    w[15] = 8 * len;
    for (int i = 0; i < 8; i++) s[i] = IV[i];
#pragma unroll 2
    for (int r = 0; r < 64; r++) {
        if (r >= 16) {
            u32 x = w[(r + 1) % 16], y = w[(r + 14) % 16];
            w[r % 16] += (rotr(x, 7) ^ rotr(x, 18) ^ x >> 3) + w[(r + 9) % 16] + (rotr(y, 17) ^ rotr(y, 19) ^ y >> 10);
        }
        u32 a = s[0], e = s[4];
        u32 t1 = s[7] + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & s[5]) ^ (~e & s[6])) + K[r] + w[r % 16];
        u32 t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & s[1]) ^ (a & s[2]) ^ (s[1] & s[2]));
        for (int i = 7; i > 0; i--) s[i] = s[i - 1];
        s[4] += t1;
        s[0] = t1 + t2;
    }
    for (int i = 0; i < 8; i++) out[thread_id() * 8 + i] = __byte_perm(s[i] + IV[i], 0, 0x0123);
}

__device__ void keccak_round(u64 (&a)[25], u8& lfsr) {
    u64 c[5];
    for (int x = 0; x < 5; x++) c[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
#pragma unroll
    for (int i = 0; i < 25; i++) a[i] ^= c[(i + 4) % 5] ^ rotl(c[(i + 1) % 5], 1);
    u64 moving = a[1];
#pragma unroll
    for (int t = 0, x = 1, y = 0; t < 24; t++) {
        int next = (2 * x + 3 * y) % 5;
        x = y, y = next;
        u64 displaced = a[x + 5 * y];
        a[x + 5 * y] = rotl(moving, (t + 1) * (t + 2) / 2 % 64);
        moving = displaced;
    }
#pragma unroll
    for (int y = 0; y < 25; y += 5) {
        for (int x = 0; x < 5; x++) c[x] = a[y + x];
        for (int x = 0; x < 5; x++) a[y + x] = c[x] ^ (~c[(x + 1) % 5] & c[(x + 2) % 5]);
    }
    for (int j = 0; j < 7; j++) {
        a[0] ^= (u64)(lfsr & 1) << ((1 << j) - 1);
        lfsr = lfsr << 1 ^ (lfsr & 0x80 ? 0x71 : 0);
    }
}

KERNEL sha3_256(const u8* in, int len, u64* out) {
    u64 a[25] = {};
    u8* bytes = reinterpret_cast<u8*>(a);
    memcpy(bytes, in + thread_id() * len, len);
    bytes[len] ^= 0x06;
    bytes[135] ^= 0x80;
    u8 lfsr = 1;
#pragma unroll 1
    for (int r = 0; r < 24; r++) keccak_round(a, lfsr);
    for (int i = 0; i < 4; i++) out[thread_id() * 4 + i] = a[i];
}

__device__ inline void mix(u32& a, u32& b, u32& c, u32& d, u32 x, u32 y) {
    a += b + x, d = rotr(d ^ a, 16), c += d, b = rotr(b ^ c, 12);
    a += b + y, d = rotr(d ^ a, 8), c += d, b = rotr(b ^ c, 7);
}

KERNEL blake3(const u8* in, int len, u32* out) {
    const u32 FIRST_LAST_ROOT = 1 | 2 | 8;
    const int SHUFFLE[16] = {2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8};
    u32 m[16] = {}, next[16], v[16] = {};
    memcpy(m, in + thread_id() * len, len);
    for (int i = 0; i < 12; i++) v[i] = IV[i % 8];
    v[14] = len, v[15] = FIRST_LAST_ROOT;
#pragma unroll 1
    for (int r = 0; r < 7; r++) {
        for (int i = 0; i < 4; i++) mix(v[i], v[4 + i], v[8 + i], v[12 + i], m[2 * i], m[2 * i + 1]);
        for (int i = 0; i < 4; i++) {
            mix(v[i], v[4 + (i + 1) % 4], v[8 + (i + 2) % 4], v[12 + (i + 3) % 4], m[8 + 2 * i], m[9 + 2 * i]);
        }
        for (int i = 0; i < 16; i++) next[i] = m[SHUFFLE[i]];
        for (int i = 0; i < 16; i++) m[i] = next[i];
    }
    for (int i = 0; i < 8; i++) out[thread_id() * 8 + i] = v[i] ^ v[i + 8];
}

// The block builds the table together.
KERNEL crc32(const u8* in, int len, u32* out) {
    __shared__ u32 table[256];
    for (u32 i = threadIdx.x; i < 256; i += blockDim.x) {
        u32 r = i;
        for (int bit = 0; bit < 8; bit++) r = r >> 1 ^ (r & 1 ? 0xedb88320 : 0);
        table[i] = r;
    }
    __syncthreads();
    u32 crc = ~0u;
    for (int i = 0; i < len; i++) crc = table[(u8)crc ^ in[thread_id() * len + i]] ^ crc >> 8;
    out[thread_id()] = ~crc;
}
