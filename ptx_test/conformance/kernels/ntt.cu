// Number-theoretic transforms of two elements a thread, in one block.
#include "common.cuh"

struct BabyBear {
    typedef u32 Word;
    static const u32 P = 0x78000001;
    __device__ static u32 mul(u32 a, u32 b) { return (u64)a * b % P; }
};

struct Goldilocks {
    typedef u64 Word;
    static const u64 P = 0xffffffff00000001;
    // 2^64 is 2^32 - 1 and 2^96 is -1.
    __device__ static u64 mul(u64 a, u64 b) {
        u64 lo = a * b, hi = __umul64hi(a, b);
        u64 r = lo - (hi >> 32);
        if (lo < hi >> 32) r += P;
        u64 mid = (hi & 0xffffffff) * 0xffffffff;
        r += mid;
        return r < mid || r >= P ? r - P : r;
    }
};

template <typename F, typename W = typename F::Word>
__device__ W power(W base, u32 e) {
    W r = 1;
    for (; e; e >>= 1, base = F::mul(base, base)) {
        if (e & 1) r = F::mul(r, base);
    }
    return r;
}

template <typename F, typename W = typename F::Word>
__device__ void ntt(W* data, W root) {
    __shared__ W v[256];
    u32 t = threadIdx.x, n = 2 * blockDim.x;
    for (u32 i = t; i < n; i += blockDim.x) v[__brev(i) >> (__clz(n) + 1)] = data[i];
    for (u32 half = 1; half < n; half *= 2) {
        __syncthreads();
        u32 j = t % half, i = t / half * 2 * half + j;
        W a = v[i], b = F::mul(v[i + half], power<F>(root, j * (n / 2 / half)));
        v[i] = a >= F::P - b ? a - (F::P - b) : a + b;
        v[i + half] = a >= b ? a - b : a + (F::P - b);
    }
    __syncthreads();
    for (u32 i = t; i < n; i += blockDim.x) data[i] = v[i];
}

KERNEL ntt_babybear(u32* data, u32 root) { ntt<BabyBear>(data, root); }
KERNEL ntt_goldilocks(u64* data, u64 root) { ntt<Goldilocks>(data, root); }
