// cp.async, through the pipeline primitives.
#include <cuda_pipeline_primitives.h>

#include "common.cuh"

// Double buffering: a tile is summed, back to front, while the next one loads.
KERNEL async_pipeline(const uint4* in, int tiles, u32* out) {
    __shared__ uint4 stage[2][64];
    u32 t = threadIdx.x, sum = 0;
    __pipeline_memcpy_async(&stage[0][t], in + t, 16);
    __pipeline_commit();
    for (int i = 0; i < tiles; i++) {
        if (i + 1 < tiles) __pipeline_memcpy_async(&stage[(i + 1) % 2][t], in + (i + 1) * 64 + t, 16);
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
        uint4 v = stage[i % 2][63 - t];
        sum += v.x + v.y + v.z + v.w;
        __syncthreads();
    }
    out[t] = sum;
}

// Thread t copies the first t % 17 of its 16 bytes; the rest become zero.
KERNEL async_zero_fill(const uint4* in, uint4* out) {
    __shared__ uint4 stage[64];
    u32 t = threadIdx.x;
    stage[t] = make_uint4(~0u, ~0u, ~0u, ~0u);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;\n\tcp.async.wait_all;"
                 :
                 : "r"((u32)__cvta_generic_to_shared(stage + t)), "l"(__cvta_generic_to_global(in + t)), "r"(t % 17)
                 : "memory");
    out[t] = stage[t];
}

KERNEL async_narrow(const u32* in, u32* out) {
    __shared__ alignas(16) u32 stage[3 * 64];
    u32 t = threadIdx.x;
    __pipeline_memcpy_async(stage + 2 * t, in + 2 * t, 8);
    __pipeline_memcpy_async(stage + 128 + t, in + 128 + t, 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    for (u32 i = t; i < 3 * 64; i += 64) out[i] = stage[3 * 64 - 1 - i];
}
