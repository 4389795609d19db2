// Row-major products c = a b, where a is m by k and b is k by n.
#include "common.cuh"

template <typename T>
__device__ void tiled(const T* a, const T* b, int m, int n, int k, T* c) {
    const int TILE = 16;
    __shared__ T as[TILE][TILE], bs[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    T sum = 0;
    for (int base = 0; base < k; base += TILE) {
        as[y][x] = row < m && base + x < k ? a[row * k + base + x] : 0;
        bs[y][x] = col < n && base + y < k ? b[(base + y) * n + col] : 0;
        __syncthreads();
        for (int i = 0; i < TILE; i++) sum += as[y][i] * bs[i][x];
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = sum;
}

KERNEL matmul_f32(const float* a, const float* b, int m, int n, int k, float* c) { tiled(a, b, m, n, k, c); }
KERNEL matmul_f64(const double* a, const double* b, int m, int n, int k, double* c) { tiled(a, b, m, n, k, c); }

// Four signed bytes at a time; a thread a row.
KERNEL matvec_i8(const int* __restrict__ a, const int* __restrict__ x, int words, int* y) {
    int sum = 0;
    for (int i = 0; i < words; i++) sum = __dp4a(a[thread_id() * words + i], x[i], sum);
    y[thread_id()] = sum;
}
