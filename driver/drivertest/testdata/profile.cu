// Kernels with the usual good and bad ways of reaching memory. Their counts are held to Nsight Compute's, by line:
// run record.sh after any change here.
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, const int* index)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(copy) { out[THREAD] = in[THREAD]; }

KERNEL(copy_shifted) {
    if (THREAD < 1000) out[THREAD + 3] = in[THREAD + 1];
}

KERNEL(copy_strided) {
    float v = in[THREAD * 2];
    out[THREAD * 9] = v;
}

KERNEL(copy_vectors) {
    float4 v = ((const float4*)in)[THREAD];
    ((double*)out)[THREAD] = v.x + v.y + v.z + v.w;
    ((char*)out)[16384 + THREAD] = v.x;
}

KERNEL(lengths) {
    float3 p = ((const float3*)in)[THREAD];
    out[THREAD] = p.x * p.x + p.y * p.y + p.z * p.z;
}

KERNEL(gather) {
    int at = index[THREAD] % 600;
    out[THREAD] = __ldg(in + at);
}

KERNEL(scatter_add) {
    int at = index[THREAD] % 300;
    atomicAdd(out + at, 1.0f);
    atomicMax((int*)out + 512 + THREAD * 3, at);
}

// A thread sums a row of its own length, as in a sparse matrix.
KERNEL(ragged_rows) {
    int length = index[THREAD] % 13;
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i < length; i++)
        sum += in[THREAD * 13 + i];
    out[THREAD] = sum;
}

KERNEL(branches) {
    int kind = index[THREAD] % 8;
    if (kind < 3) {
        out[THREAD] = in[THREAD * 4] * 3;
    } else if (kind == 3) {
        atomicAdd(out + 2048 + THREAD, 2.0f);
    }
    ((short*)out)[8192 + THREAD] = kind;
}

// The transposes take a matrix of 64 by 64, a tile of 32 by 32 to a block of 256 threads.
KERNEL(transpose_naive) {
    int x = blockIdx.x % 2 * 32 + threadIdx.x % 32, y = blockIdx.x / 2 * 32 + threadIdx.x / 32;
    for (int i = 0; i < 32; i += 8)
        out[x * 64 + y + i] = in[(y + i) * 64 + x];
}

#define TILE_CORNER int x = threadIdx.x % 32, y = threadIdx.x / 32, left = blockIdx.x % 2 * 32, top = blockIdx.x / 2 * 32

KERNEL(transpose_tiled) {
    __shared__ float tile[32][32];
    TILE_CORNER;
    for (int i = 0; i < 32; i += 8)
        tile[y + i][x] = in[(top + y + i) * 64 + left + x];
    __syncthreads();
    for (int i = 0; i < 32; i += 8)
        out[(left + y + i) * 64 + top + x] = tile[x][y + i];
}

KERNEL(transpose_padded) {
    __shared__ float tile[32][33];
    TILE_CORNER;
    for (int i = 0; i < 32; i += 8)
        tile[y + i][x] = in[(top + y + i) * 64 + left + x];
    __syncthreads();
    for (int i = 0; i < 32; i += 8)
        out[(left + y + i) * 64 + top + x] = tile[x][y + i];
}

KERNEL(sum_divergent) {
    __shared__ float s[256];
    s[threadIdx.x] = in[THREAD];
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        if (threadIdx.x % (2 * step) == 0)
            s[threadIdx.x] += s[threadIdx.x + step];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}

KERNEL(sum_strided) {
    __shared__ float s[256];
    s[threadIdx.x] = in[THREAD];
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        int at = 2 * step * threadIdx.x;
        if (at < blockDim.x)
            s[at] += s[at + step];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}

KERNEL(sum_doubles) {
    __shared__ double s[512];
    s[2 * threadIdx.x] = in[THREAD];
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step)
            s[2 * threadIdx.x] += s[2 * (threadIdx.x + step)];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}

KERNEL(table_lookup) {
    __shared__ float4 table[256];
    table[threadIdx.x] = ((const float4*)in)[threadIdx.x];
    __syncthreads();
    unsigned at = index[THREAD];
    float4 v = table[at % 256];
    float w = ((float*)table)[at / 256 % 1024];
    char c = ((char*)table)[at / 64 % 512];
    out[THREAD] = v.x * v.y + v.z * v.w + w + c;
}

KERNEL(histogram) {
    __shared__ int bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    int at = index[THREAD];
    atomicAdd(bins + at % 256, at);
    __syncthreads();
    atomicAdd((int*)out + threadIdx.x, bins[threadIdx.x]);
}

// Matrices of 32 by 32, a tile of 16 by 16 to a block. The second factor is stored by columns.
KERNEL(matmul_tiled) {
    __shared__ float a[16][16], b[16][16];
    int x = threadIdx.x % 16, y = threadIdx.x / 16, row = blockIdx.x / 2 * 16 + y, col = blockIdx.x % 2 * 16 + x;
    float sum = 0;
    for (int base = 0; base < 32; base += 16) {
        a[y][x] = in[row * 32 + base + x];
        b[y][x] = in[1024 + col * 32 + base + y];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += a[y][k] * b[k][x];
        __syncthreads();
    }
    out[row * 32 + col] = sum;
}

KERNEL(load_fragments) {
    __shared__ float4 tile[32][9];
    unsigned base = __cvta_generic_to_shared(tile), lane = threadIdx.x % 32, r[6];
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(base + threadIdx.x * 16), "l"(in + THREAD * 4));
    asm volatile("cp.async.wait_all;" ::: "memory");
    __syncthreads();
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(base + lane * 64));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" : "=r"(r[4]), "=r"(r[5]) : "r"(base + lane * 144));
    out[THREAD] = r[0] ^ r[1] ^ r[2] ^ r[3] ^ r[4] ^ r[5];
}
