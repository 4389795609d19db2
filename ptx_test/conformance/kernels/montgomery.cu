// a b / 2^256 modulo an odd p below 2^255. inv is -1/p modulo the limb size.
#include "common.cuh"

struct alignas(16) Limbs32 { u32 v[8]; };
struct alignas(16) Limbs64 { u64 v[4]; };

// The carry flag lives from one asm statement to the next, as in prover kernels.
#define CHAINED(op, d, a, b) asm volatile(op " %0, %1, %2, %0;" : "+r"(d) : "r"(a), "r"(b))

// t += a k
__device__ __forceinline__ void add_product(u32 (&t)[9], const Limbs32& a, u32 k) {
    CHAINED("mad.lo.cc.u32", t[0], a.v[0], k);
#pragma unroll
    for (int j = 1; j < 8; j++) CHAINED("madc.lo.cc.u32", t[j], a.v[j], k);
    asm volatile("addc.u32 %0, %0, 0;" : "+r"(t[8]));
    CHAINED("mad.hi.cc.u32", t[1], a.v[0], k);
#pragma unroll
    for (int j = 1; j < 7; j++) CHAINED("madc.hi.cc.u32", t[j + 1], a.v[j], k);
    CHAINED("madc.hi.u32", t[8], a.v[7], k);
}

KERNEL montgomery_chains(const Limbs32* as, const Limbs32* bs, Limbs32 p, u32 inv, Limbs32* out) {
    Limbs32 a = as[thread_id()], b = bs[thread_id()], less;
    u32 t[9] = {}, borrow;
#pragma unroll 1
    for (int i = 0; i < 8; i++) {
        add_product(t, a, b.v[i]);
        add_product(t, p, t[0] * inv);
#pragma unroll
        for (int j = 0; j < 8; j++) t[j] = t[j + 1];
        t[8] = 0;
    }
    asm volatile("sub.cc.u32 %0, %1, %2;" : "=r"(less.v[0]) : "r"(t[0]), "r"(p.v[0]));
#pragma unroll
    for (int j = 1; j < 8; j++) asm volatile("subc.cc.u32 %0, %1, %2;" : "=r"(less.v[j]) : "r"(t[j]), "r"(p.v[j]));
    asm volatile("subc.u32 %0, 0, 0;" : "=r"(borrow));
#pragma unroll
    for (int j = 0; j < 8; j++) out[thread_id()].v[j] = borrow ? t[j] : less.v[j];
}

// The same in plain C++, where the compiler makes the chains.
typedef unsigned __int128 u128;

__device__ __forceinline__ void add_product(u64 (&t)[5], const Limbs64& a, u64 k) {
    u128 carry = 0;
    for (int j = 0; j < 4; j++) {
        carry += (u128)a.v[j] * k + t[j];
        t[j] = (u64)carry;
        carry >>= 64;
    }
    t[4] += (u64)carry;
}

KERNEL montgomery_int128(const Limbs64* as, const Limbs64* bs, Limbs64 p, u64 inv, Limbs64* out) {
    Limbs64 a = as[thread_id()], b = bs[thread_id()], less;
    u64 t[5] = {};
#pragma unroll 1
    for (int i = 0; i < 4; i++) {
        add_product(t, a, b.v[i]);
        add_product(t, p, t[0] * inv);
        for (int j = 0; j < 4; j++) t[j] = t[j + 1];
        t[4] = 0;
    }
    __int128 borrow = 0;
    for (int j = 0; j < 4; j++) {
        borrow += (__int128)t[j] - p.v[j];
        less.v[j] = (u64)borrow;
        borrow >>= 64;
    }
    for (int j = 0; j < 4; j++) out[thread_id()].v[j] = borrow ? t[j] : less.v[j];
}

// A 128-bit remainder, which is a call into the compiler's runtime.
KERNEL mulmod_int128(const u64* a, const u64* b, u64 m, u64* out) {
    out[thread_id()] = (u128)a[thread_id()] * b[thread_id()] % m;
}
