// The state spaces, and addresses that could be in any of them.
#include "common.cuh"

struct Entry {
    short key;
    double value;
    const char* name;
};

__constant__ int TAPS[5] = {1, -4, 6, -4, 1};
__constant__ float SCALES[4] = {0.5f, -1.25f};
__device__ u64 SQUARES[6] = {0, 1, 4, 9, 16, 0xffffffffffull};
__device__ u64* MIDDLE = &SQUARES[3];
__device__ Entry ENTRIES[2] = {{-3, 2.5, "first"}, {7, -1e10, "second"}};
__device__ u32 ZEROED[64];

KERNEL constant_filter(const int* in, int* out) {
    int sum = 0;
    for (int i = 0; i < 5; i++) sum += TAPS[(i + thread_id()) % 5] * in[thread_id() + i];
    out[thread_id()] = sum + (int)(SCALES[thread_id() % 4] * 8);
}

KERNEL module_variables(i64* out) {
    int t = threadIdx.x;
    ZEROED[t] += t;
    __syncthreads();
    const Entry& e = ENTRIES[t % 2];
    out[t] = MIDDLE[t % 6 - 3] + e.key + (i64)e.value + e.name[t % 5] + ZEROED[63 - t];
}

__device__ __noinline__ int read_anywhere(const int* p) {
    return *p * 16 + __isGlobal(p) + 2 * __isShared(p) + 4 * __isLocal(p) + 8 * __isConstant(p);
}

__device__ __noinline__ void write_anywhere(int* p, int v) { *p = v; }

KERNEL generic_addresses(int* global, int* out) {
    __shared__ int shared[64];
    int t = threadIdx.x, local[3];
    int* places[3] = {global + t, shared + t, local + t % 3};
    for (int i = 0; i < 3; i++) write_anywhere(places[(t + i) % 3], 10 * t + (t + i) % 3);
    out[t] = read_anywhere(t % 4 == 3 ? TAPS + t % 5 : places[t % 4]);
}

struct alignas(16) Settings {
    signed char bias;
    u16 table[5];
    double scale;
    i64 offset;
};

// The table is indexed at run time, so the parameter needs an address.
KERNEL struct_argument(signed char first, Settings s, short last, float factor, i64* out) {
    out[thread_id()] = first + s.bias + (i64)(s.table[thread_id() % 5] * s.scale * factor) + s.offset * last;
}

// Two types share the dynamic memory, which starts after the static.
KERNEL dynamic_shared(const u64* in, int n, u64* out) {
    __shared__ u8 flags[3];
    extern __shared__ u64 words[];
    u16* marks = reinterpret_cast<u16*>(words + n);
    if (threadIdx.x < 3) flags[threadIdx.x] = threadIdx.x + 1;
    for (int i = threadIdx.x; i < n; i += blockDim.x) words[i] = in[i], marks[i] = i;
    __syncthreads();
    u64 sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += words[n - 1 - i] * flags[i % 3] + marks[n - 1 - i];
    out[threadIdx.x] = sum;
}

// Reverses each 16 bytes by way of vectors of each width and cache hint.
KERNEL vector_copies(const uint4* __restrict__ in, ulonglong2* out) {
    __shared__ uint4 stage[64];
    uint4 v = threadIdx.x % 2 ? __ldg(in + thread_id()) : __ldcs(in + thread_id());
    stage[threadIdx.x] = make_uint4(v.w, v.z, v.y, v.x);
    __syncthreads();
    uchar4* quads = reinterpret_cast<uchar4*>(stage + (threadIdx.x ^ 1));
    for (int i = 0; i < 4; i++) quads[i] = make_uchar4(quads[i].w, quads[i].z, quads[i].y, quads[i].x);
    __syncthreads();
    __stcg(out + thread_id(), *reinterpret_cast<ulonglong2*>(stage + threadIdx.x));
}
