// Products c = a b on tensor cores, as people write them. All three matrices are row-major and SIZE by SIZE.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include "common.cuh"

using namespace nvcuda::wmma;

const int SIZE = 32;

template <typename T> __device__ void narrow(T&) {}
__device__ void narrow(float& x) { x = __float_to_tf32(x); }

// A block is one warp, and computes one M by N tile.
template <int M, int N, int K, typename Factor, typename T, typename Sum>
__device__ void tile(const T* a, const T* b, Sum* c) {
    int row = blockIdx.x / (SIZE / N) * M, col = blockIdx.x % (SIZE / N) * N;
    fragment<matrix_a, M, N, K, Factor, row_major> x;
    fragment<matrix_b, M, N, K, Factor, row_major> y;
    fragment<accumulator, M, N, K, Sum> sum;
    fill_fragment(sum, Sum(0.0f));
    for (int k = 0; k < SIZE; k += K) {
        load_matrix_sync(x, a + row * SIZE + k, SIZE);
        load_matrix_sync(y, b + k * SIZE + col, SIZE);
        for (auto& v : x.x) narrow(v);
        for (auto& v : y.x) narrow(v);
        mma_sync(sum, x, y, sum);
    }
    store_matrix_sync(c + row * SIZE + col, sum, SIZE, mem_row_major);
}

KERNEL wmma_f16(const half* a, const half* b, float* c) { tile<16, 16, 16, half>(a, b, c); }
KERNEL wmma_f16_sum(const half* a, const half* b, half* c) { tile<32, 8, 16, half>(a, b, c); }
KERNEL wmma_bf16(const nv_bfloat16* a, const nv_bfloat16* b, float* c) { tile<8, 32, 16, nv_bfloat16>(a, b, c); }
KERNEL wmma_tf32(const float* a, const float* b, float* c) { tile<16, 16, 8, precision::tf32>(a, b, c); }
KERNEL wmma_f64(const double* a, const double* b, double* c) { tile<8, 8, 4, double>(a, b, c); }
KERNEL wmma_s8(const signed char* a, const signed char* b, int* c) { tile<16, 16, 16, signed char>(a, b, c); }

// One block of eight warps stages a and b in shared memory. Each warp computes a 16 by 8 tile.
KERNEL mma_staged(const half* a, const half* b, float* c) {
    __shared__ __align__(16) half as[SIZE][SIZE + 8], bs[SIZE][SIZE + 8];
    int chunk = threadIdx.x % 128, lane = lane_id(), warp = threadIdx.x / 32;
    half* to = &(threadIdx.x < 128 ? as : bs)[chunk / 4][chunk % 4 * 8];
    const half* from = (threadIdx.x < 128 ? a : b) + chunk * 8;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(u32(__cvta_generic_to_shared(to))), "l"(from) : "memory");
    __syncthreads();
    int row = warp / 4 * 16, col = warp % 4 * 8;
    float d[4] = {};
    for (int k = 0; k < SIZE; k += 16) {
        u32 x[4], y[2];
        u32 atA = __cvta_generic_to_shared(&as[row + lane % 16][k + lane / 16 * 8]), atB = __cvta_generic_to_shared(&bs[k + lane % 16][col]);
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3]) : "r"(atA));
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];" : "=r"(y[0]), "=r"(y[1]) : "r"(atB));
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                     : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
    }
    for (int i = 0; i < 4; i++) c[(row + lane / 4 + i / 2 * 8) * SIZE + col + lane % 4 * 2 + i % 2] = d[i];
}
