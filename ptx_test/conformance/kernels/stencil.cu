#include "common.cuh"

// One step of diffusion on 16 by 8 tiles with a halo; the edge is clamped.
KERNEL diffuse(const float* in, int w, int h, float* out) {
    __shared__ float tile[10][18];
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 10 * 18; i += 16 * 8) {
        int x = min(max((int)blockIdx.x * 16 + i % 18 - 1, 0), w - 1);
        int y = min(max((int)blockIdx.y * 8 + i / 18 - 1, 0), h - 1);
        tile[i / 18][i % 18] = in[y * w + x];
    }
    __syncthreads();
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    int i = threadIdx.y + 1, j = threadIdx.x + 1;
    if (x >= w || y >= h) return;
    float around = tile[i - 1][j] + tile[i + 1][j] + tile[i][j - 1] + tile[i][j + 1];
    out[y * w + x] = fmaf(0.2f, fmaf(-4.0f, tile[i][j], around), tile[i][j]);
}

// Sums each cell's 27 neighbours on a torus the size of the launch.
KERNEL box_3d(const u8* in, u16* out) {
    int w = gridDim.x * blockDim.x, h = gridDim.y * blockDim.y, d = gridDim.z * blockDim.z;
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    u16 sum = 0;
#pragma unroll 1
    for (int i = 0; i < 27; i++) {
        sum += in[((z + i / 9 - 1 + d) % d * h + (y + i / 3 % 3 - 1 + h) % h) * w + (x + i % 3 - 1 + w) % w];
    }
    out[(z * h + y) * w + x] = sum;
}

// Chaotic, so that one wrongly rounded bit shows; lanes leave the loop one by one.
KERNEL mandelbrot(float2* out) {
    float cx = fmaf(threadIdx.x, 0.08f, -2.0f), cy = fmaf(blockIdx.x, 0.09f, 0.01f), x = 0, y = 0;
    for (int i = 0; i < 100 && fmaf(x, x, __fmul_rn(y, y)) < 4; i++) {
        float next = fmaf(x, x, fmaf(-y, y, cx));
        y = fmaf(x + x, y, cy);
        x = next;
    }
    out[thread_id()] = make_float2(x, y);
}
