// Every atomic under contention, used so that the order does not matter.
#include "common.cuh"

struct Totals {
    u64 add64, min64, max64, and64, or64, xor64, product64, swapped64;
    i64 signed_min64, signed_max64;
    double add_double;
    u32 add, sub, min, max, all, any, parity, inc, dec, swapped;
    int signed_min, signed_max;
    float add_float;
    u16 product16[2];
};

template <typename T>
__device__ void multiply(T* p, T factor) {
    T seen = 0, guess;
    do {
        guess = seen;
        seen = atomicCAS(p, guess, (T)(guess * factor));
    } while (seen != guess);
}

// Returns what the exchanges took out: with what is left in, that is all that was put in.
__device__ __forceinline__ u64 contend(Totals* t, u64 wide) {
    u32 v = wide >> 20;
    atomicAdd(&t->add64, wide);
    atomicMin(&t->min64, wide);
    atomicMax(&t->max64, wide);
    atomicAnd(&t->and64, wide | 0xf0f0f0f0f0f0f0f0);
    atomicOr(&t->or64, wide & 0x0ff00ff00ff00ff0);
    atomicXor(&t->xor64, wide);
    multiply(&t->product64, wide | 1);
    atomicMin(&t->signed_min64, (i64)wide);
    atomicMax(&t->signed_max64, (i64)wide);
    atomicAdd(&t->add_double, (double)v);
    atomicAdd(&t->add, v);
    atomicSub(&t->sub, v);
    atomicMin(&t->min, v);
    atomicMax(&t->max, v);
    atomicAnd(&t->all, v | 0xff00ff00);
    atomicOr(&t->any, v & 0x00ffff00);
    atomicXor(&t->parity, v);
    atomicInc(&t->inc, 36);
    atomicDec(&t->dec, 36);
    atomicMin(&t->signed_min, (int)v);
    atomicMax(&t->signed_max, (int)v);
    atomicAdd(&t->add_float, (float)(v % 256));
    multiply(&t->product16[v % 2], (u16)(v % 256 | 1));
    return atomicExch(&t->swapped64, wide) + atomicExch(&t->swapped, v);
}

// The last thread through makes the exchanges' share of the totals the same every time.
__device__ __forceinline__ void settle(Totals* t, u64* taken) {
    atomicAdd(taken, atomicExch(&t->swapped64, 0) + atomicExch(&t->swapped, 0));
}

KERNEL atomics_global(const u64* in, Totals* totals, u64* taken, u32* ended) {
    atomicAdd_system(taken, contend(totals, in[thread_id()]));
    __threadfence();
    if (atomicAdd(ended, 1) == thread_count() - 1) settle(totals, taken);
}

KERNEL atomics_shared(const u64* in, Totals* totals, u64* taken) {
    __shared__ Totals t;
    if (threadIdx.x == 0) t = *totals;
    __syncthreads();
    atomicAdd_block(taken, contend(&t, in[thread_id()]));
    __syncthreads();
    if (threadIdx.x != 0) return;
    settle(&t, taken);
    *totals = t;
}
