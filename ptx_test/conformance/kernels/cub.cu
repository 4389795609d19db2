// Block-wide algorithms from CUB: code that was not written with an emulator in mind.
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "common.cuh"

KERNEL cub_sort(int* data) {
    typedef cub::BlockRadixSort<int, 64, 2> Sort;
    __shared__ Sort::TempStorage temp;
    int keys[2] = {data[2 * threadIdx.x], data[2 * threadIdx.x + 1]};
    Sort(temp).Sort(keys);
    data[2 * threadIdx.x] = keys[0];
    data[2 * threadIdx.x + 1] = keys[1];
}

KERNEL cub_scan(const u32* in, u32* out) {
    typedef cub::BlockScan<u32, 128> Scan;
    __shared__ Scan::TempStorage temp;
    Scan(temp).InclusiveSum(in[threadIdx.x], out[threadIdx.x]);
}

KERNEL cub_sum(const double* in, int n, double* out) {
    typedef cub::BlockReduce<double, 128> Reduce;
    __shared__ Reduce::TempStorage temp;
    double sum = Reduce(temp).Sum(in[threadIdx.x], n);
    if (threadIdx.x == 0) *out = sum;
}
