#include "common.cuh"

KERNEL sort_bitonic(float* data) {
    __shared__ float keys[512];
    u32 t = threadIdx.x;
    keys[t] = data[t];
    for (u32 run = 2; run <= blockDim.x; run *= 2) {
        for (u32 gap = run / 2; gap > 0; gap /= 2) {
            __syncthreads();
            float mine = keys[t], other = keys[t ^ gap];
            __syncthreads();
            bool low = ((t & run) == 0) == ((t & gap) == 0);
            keys[t] = low ? fminf(mine, other) : fmaxf(mine, other);
        }
    }
    data[t] = keys[t];
}

// A stable split by each bit in turn, ranked with ballots.
KERNEL sort_radix(u16* data) {
    __shared__ u16 keys[256];
    __shared__ u32 ones[8];
    u32 t = threadIdx.x;
    u16 key = data[t];
    for (int bit = 0; bit < 16; bit++) {
        bool one = key >> bit & 1;
        u32 votes = __ballot_sync(ALL_LANES, one);
        if (lane_id() == 0) ones[t / 32] = __popc(votes);
        u32 zeros = __syncthreads_count(!one);
        u32 ones_before = __popc(votes & ((1u << lane_id()) - 1));
        for (u32 w = 0; w < t / 32; w++) ones_before += ones[w];
        keys[one ? zeros + ones_before : t - ones_before] = key;
        __syncthreads();
        key = keys[t];
    }
    data[t] = key;
}

// Each key finds its place in the neighbouring run by binary search.
KERNEL sort_merge(i64* data) {
    __shared__ i64 keys[2][256];
    u32 t = threadIdx.x, side = 0;
    keys[0][t] = data[t];
    for (u32 run = 1; run < blockDim.x; run *= 2, side ^= 1) {
        __syncthreads();
        i64 key = keys[side][t];
        const i64* other = keys[side] + ((t ^ run) & ~(run - 1));
        u32 lo = 0, hi = run;
        while (lo < hi) {
            u32 mid = (lo + hi) / 2;
            if (other[mid] < key || (other[mid] == key && (t & run))) lo = mid + 1;
            else hi = mid;
        }
        keys[side ^ 1][(t & ~(2 * run - 1)) + (t & (run - 1)) + lo] = key;
    }
    __syncthreads();
    data[t] = keys[side][t];
}

// Each thread sorts its own row in a local array.
KERNEL sort_insertion(signed char* data, int cols) {
    signed char row[24];
    data += thread_id() * cols;
    for (int i = 0; i < cols; i++) {
        int j = i;
        for (; j > 0 && row[j - 1] > data[i]; j--) row[j] = row[j - 1];
        row[j] = data[i];
    }
    for (int i = 0; i < cols; i++) data[i] = row[i];
}
