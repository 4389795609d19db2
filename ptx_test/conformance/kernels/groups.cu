// Cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "common.cuh"

namespace cg = cooperative_groups;

KERNEL tile_collectives(const u32* in, uint4* out) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    auto eight = cg::tiled_partition<8>(warp);
    u32 v = in[thread_id()];
    out[thread_id()] = make_uint4(cg::reduce(eight, v, cg::plus<u32>()), cg::inclusive_scan(warp, v),
                                  eight.shfl(v, eight.meta_group_rank()), eight.ballot(v % 2));
}

// Groups made at run time from the lanes that share a label.
KERNEL labeled_groups(const u32* in, uint4* out) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    u32 v = in[thread_id()];
    auto peers = cg::labeled_partition(warp, v % 3);
    out[thread_id()] = make_uint4(peers.size(), peers.thread_rank(), peers.shfl(v, 0),
                                  cg::reduce(peers, v, cg::greater<u32>()));
}

// Tiles of two warps meet in shared memory that the driver reserves.
KERNEL wide_tiles(const u32* in, uint2* out) {
    auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    u32 v = in[thread_id()];
    u32 total = cg::reduce(tile, v, cg::plus<u32>());
    tile.sync();
    out[thread_id()] = make_uint2(total, tile.shfl(v, 40));
}
