// Layers of a neural network, a warp a row.
#include "common.cuh"

__device__ float warp_sum(float v) {
    for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(ALL_LANES, v, d);
    return v;
}

KERNEL softmax(const float* in, int cols, float* out) {
    in += thread_id() / 32 * cols;
    out += thread_id() / 32 * cols;
    float top = -INFINITY, sum = 0;
    for (int j = lane_id(); j < cols; j += 32) top = fmaxf(top, in[j]);
    for (int d = 16; d > 0; d /= 2) top = fmaxf(top, __shfl_xor_sync(ALL_LANES, top, d));
    for (int j = lane_id(); j < cols; j += 32) sum += expf(in[j] - top);
    sum = warp_sum(sum);
    for (int j = lane_id(); j < cols; j += 32) out[j] = expf(in[j] - top) / sum;
}

KERNEL rms_norm(const float* in, int cols, float* out) {
    in += thread_id() / 32 * cols;
    out += thread_id() / 32 * cols;
    float squares = 0;
    for (int j = lane_id(); j < cols; j += 32) squares += in[j] * in[j];
    float scale = rsqrtf(__fdiv_rn(warp_sum(squares), cols));
    for (int j = lane_id(); j < cols; j += 32) out[j] = in[j] * scale;
}
