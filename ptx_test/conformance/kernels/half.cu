// 16-bit arithmetic through the toolkit's headers. The _rn forms keep the
// assembler from fusing a product into a sum.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "common.cuh"

template <typename T>
__device__ void scalar_ops(const float* in, T* out) {
    T a = in[2 * thread_id()], b = in[2 * thread_id() + 1];
    out += 8 * thread_id();
    out[0] = __hadd_rn(a, b);
    out[1] = __hsub_rn(a, b);
    out[2] = __hmul_rn(a, b);
    out[3] = __hfma(a, b, __hneg(a));
    out[4] = __hfma_relu(a, b, b);
    out[5] = __hmax(__habs(a), b);
    out[6] = __hlt(a, b) ? hfloor(a) : hrint(b);
    out[7] = __hfma_sat(a, a, b);
}

KERNEL ops_f16(const float* in, __half* out) { scalar_ops(in, out); }
KERNEL ops_bf16(const float* in, __nv_bfloat16* out) { scalar_ops(in, out); }

// A warp a row, rounding to 16 bits at every step.
template <typename T2, typename Pack>
__device__ void packed_dot(const float2* in, int pairs, T2* out, Pack pack) {
    in += thread_id() / 32 * pairs;
    T2 sum = pack(make_float2(0, 0));
    for (int j = lane_id(); j < pairs; j += 32) {
        T2 v = pack(in[j]);
        sum = __hfma2(v, __lowhigh2highlow(__hmin2(v, __hgt2(v, sum))), sum);
    }
    for (int d = 16; d > 0; d /= 2) sum = __hadd2_rn(sum, __shfl_xor_sync(ALL_LANES, sum, d));
    if (lane_id() == 0) out[thread_id() / 32] = sum;
}

KERNEL dot_f16x2(const float2* in, int pairs, __half2* out) {
    packed_dot(in, pairs, out, [](float2 v) { return __float22half2_rn(v); });
}

KERNEL dot_bf16x2(const float2* in, int pairs, __nv_bfloat162* out) {
    packed_dot(in, pairs, out, [](float2 v) { return __float22bfloat162_rn(v); });
}

KERNEL convert_halves(const float* in, int* out) {
    float x = in[thread_id()] * 100;
    out += 6 * thread_id();
    out[0] = __half2int_rd(__float2half_ru(x));
    out[1] = __half_as_ushort(__double2half(x / 3.0));
    out[2] = __half_as_ushort(__int2half_rz(x * 50));
    out[3] = __bfloat162int_rn(__float2bfloat16_rz(x));
    out[4] = __bfloat16_as_ushort(__double2bfloat16(x / 3.0));
    out[5] = __bfloat16_as_ushort(__ll2bfloat16_rn(x * 1e9f));
}

// Sums small enough to be exact, so that their order does not matter.
KERNEL atomic_halves(__half* h, __nv_bfloat16* b) {
    atomicAdd(&h[thread_id() % 2], __half(0.5f));
    atomicAdd(reinterpret_cast<__half2*>(h + 2), __floats2half2_rn(1, -2));
    atomicAdd(&b[thread_id() % 2], __nv_bfloat16(0.5f));
    atomicAdd(reinterpret_cast<__nv_bfloat162*>(b + 2), __floats2bfloat162_rn(1, -2));
}
