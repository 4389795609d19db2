// Kernels for the tests of driver, devmem and views.
#include <cooperative_groups.h>
#include <cstdio>

static __device__ size_t thread_index() { return blockIdx.x * size_t(blockDim.x) + threadIdx.x; }

extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
    if (size_t i = thread_index(); i < n) y[i] += a * x[i];
}

extern "C" __global__ void add(unsigned* dst, const unsigned* src, size_t n, unsigned amount) {
    if (size_t i = thread_index(); i < n) dst[i] = src[i] + amount;
}

extern "C" __global__ void poke(char* base, long long offset, unsigned value) {
    *reinterpret_cast<unsigned*>(base + offset) = value;
}

extern "C" __global__ void count(unsigned* counter) { atomicAdd(counter, 1); }

extern "C" __global__ void nothing() {}

extern "C" __global__ void widths(signed char a, short b, int c, long long d, double e, long long* out) {
    out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = static_cast<long long>(e);
}

struct alignas(16) Aligned {
    unsigned words[4];
};

extern "C" __global__ void after_word(unsigned first, Aligned second, unsigned* out) {
    out[0] = first;
    for (int i = 0; i < 4; i++) out[1 + i] = second.words[i];
}

// Each echo copies out a descriptor of that many 64-bit words.
#define ECHO(n)                                                                 \
    struct Words##n {                                                           \
        unsigned long long words[n];                                            \
    };                                                                          \
    extern "C" __global__ void echo##n(Words##n in, unsigned long long* out) { \
        for (int i = 0; i < n; i++) out[i] = in.words[i];                       \
    }
ECHO(2) ECHO(3) ECHO(4) ECHO(6) ECHO(18)

// One block reverses n words through dynamic shared memory, beside 16 KiB that are static.
extern "C" __global__ void reverse(unsigned* data, int n) {
    extern __shared__ unsigned staged[];
    __shared__ volatile unsigned ballast[4096];
    ballast[threadIdx.x] = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) staged[i] = data[i];
    __syncthreads();
    for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = staged[n - 1 - i] + ballast[threadIdx.x];
}

extern "C" __global__ void __launch_bounds__(64) narrow(unsigned* out) { *out = blockDim.x; }

__global__ void mangled(unsigned* out) { *out = 1; }

__device__ unsigned total = 100;
__constant__ unsigned weights[4] = {1, 2, 3, 4};

extern "C" __global__ void weigh() { atomicAdd(&total, weights[threadIdx.x]); }

// Every block reads what the next one wrote, which takes a barrier over the whole grid.
extern "C" __global__ void rotate(unsigned* scratch, unsigned* out) {
    if (threadIdx.x == 0) scratch[blockIdx.x] = blockIdx.x;
    cooperative_groups::this_grid().sync();
    if (threadIdx.x == 0) out[blockIdx.x] = scratch[(blockIdx.x + 1) % gridDim.x];
}

extern "C" __global__ void greet(int number) { printf("thread %d got %d\n", threadIdx.x, number); }

extern "C" __global__ void endless(volatile unsigned* flag) {
    while (*flag == 0) {
    }
}

extern "C" __global__ void racy(unsigned* out) {
    __shared__ unsigned slots[64];
    slots[threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = slots[63 - threadIdx.x];
}
