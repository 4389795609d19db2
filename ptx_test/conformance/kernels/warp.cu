// Warp collectives over whole warps, segments and the lanes of one branch.
#include "common.cuh"

KERNEL shuffles(const u32* in, u32* out) {
    u32 v = in[thread_id()];
    out += 6 * thread_id();
#pragma unroll 1
    for (int width = 1; width <= 32; width *= 2) {
        u32 mixed = __shfl_sync(ALL_LANES, v, v >> 8, width);
        mixed = mixed * 3 + __shfl_up_sync(ALL_LANES, v, 3, width);
        mixed = mixed * 3 + __shfl_down_sync(ALL_LANES, v, 5, width);
        *out++ = mixed * 3 + __shfl_xor_sync(ALL_LANES, v, 9, width);
    }
}

// The two sides of the branch meet in shuffles at different addresses.
KERNEL shuffle_across_branches(const u32* in, u32* out) {
    u32 v = in[thread_id()];
    if (v % 2) out[thread_id()] = __shfl_sync(ALL_LANES, v / 3, 31 - lane_id()) + 1;
    else out[thread_id()] = __shfl_sync(ALL_LANES, ~v, lane_id() ^ 1) * 5;
}

KERNEL votes(const u32* in, uint4* out) {
    u32 v = in[thread_id()];
    u32 odd = __ballot_sync(ALL_LANES, v % 2), side = v % 2 ? odd : ~odd;
    u32 flags = __all_sync(side, v % 2) + 2 * __any_sync(side, v % 16 == 3) + 4 * __uni_sync(side, v % 16 < 15);
    out[thread_id()] = make_uint4(odd, __ballot_sync(side, v & 2), flags, __fns(side, 0, 3));
}

KERNEL matches(const u32* in, uint4* out) {
    u32 v = in[thread_id()];
    int same, same_wide;
    u32 peers = __match_any_sync(ALL_LANES, v % 5);
    u32 wide = __match_any_sync(ALL_LANES, (u64)(v % 3) << 40 | v % 2);
    u32 all = __match_all_sync(peers, v % 5, &same) ^ __match_all_sync(wide, (u64)(v % 4) << 32, &same_wide);
    out[thread_id()] = make_uint4(peers, wide, all, same * 2 + same_wide);
}

KERNEL reductions(const u32* in, u32* out) {
    u32 v = in[thread_id()], peers = __match_any_sync(ALL_LANES, v % 7);
    out += 8 * thread_id();
    out[0] = __reduce_add_sync(ALL_LANES, v);
    out[1] = __reduce_min_sync(peers, v);
    out[2] = __reduce_max_sync(peers, v);
    out[3] = __reduce_min_sync(peers, (int)v);
    out[4] = __reduce_max_sync(peers, (int)v);
    out[5] = __reduce_and_sync(peers, v);
    out[6] = __reduce_or_sync(peers, v);
    out[7] = __reduce_xor_sync(peers, v);
}

// Warps are cut from a three-dimensional block in x, y, z order.
KERNEL warp_layout(uint2* out) {
    u32 t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    u32 left = blockDim.x * blockDim.y * blockDim.z - t / warpSize * warpSize;
    out[t] = make_uint2(lane, __ballot_sync(left < 32 ? (1u << left) - 1 : ALL_LANES, threadIdx.y == 1));
}
