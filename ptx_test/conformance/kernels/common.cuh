// Names that every kernel file shares.
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

#define KERNEL extern "C" __global__ void
#define ALL_LANES 0xffffffffu

__device__ inline u32 thread_id() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline u32 thread_count() { return gridDim.x * blockDim.x; }
__device__ inline u32 lane_id() { return threadIdx.x % 32; }

// One kernel per library function. Thread i takes its operands x, y and z from
// in[i], in[n+i] and in[2n+i], as the kernels of the instruction table do.
#define OPERAND(T, k) (*reinterpret_cast<const T*>(in + k * thread_count() + thread_id()))
#define ELEMENTWISE(name, R, operands, result) \
    KERNEL call_##name(const u64* in, R* out) { \
        operands;                               \
        out[thread_id()] = result;              \
    }
#define UNARY(T, f) ELEMENTWISE(f, T, T x = OPERAND(T, 0), f(x))
#define BINARY(T, f) ELEMENTWISE(f, T, T x = OPERAND(T, 0); T y = OPERAND(T, 1), f(x, y))
