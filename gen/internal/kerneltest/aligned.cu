// Types that C++ aligns more strictly than Go does, the half types, and variables.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <purecuda.cuh>

using namespace purecuda;

template <int N> struct alignas(N % 4 == 0 ? 16 : 4) Words {
  unsigned v[N];
};

// bump adds one to each word.
extern "C" __global__ void bump(Vector<Words<4>> quads, Words<3>* triple) {
  for (Index i : grid_stride(quads.size())) {
    Words<4> quad = quads[i];
    for (unsigned& word : quad.v) word++;
    quads[i] = quad;
  }
  if (triple) triple->v[0]++;
}

struct Padded {
  alignas(32) int value;
};

struct Derived : Words<8> {};

struct __attribute__((packed)) Loose {
  float2 pair;
};

struct alignas(64) Untouched {
  int value;
};

typedef int Row[4] __attribute__((aligned(16)));

struct Pointers {
  const float4* vectors[2];
  Padded* padded;
};

// touch has an alignment from each place that can give one.
extern "C" __global__ void touch(Pointers p, Derived* derived, Loose* loose, Untouched*, Row* row, __int128* wide,
                                 Tagged<char, float2> tagged) {
  if (p.padded) p.padded->value = derived->v[0] + loose->pair.x + row[0][0];
}

// widen adds up numbers of 16 bits.
extern "C" __global__ void widen(float* sum, half h, const half2* pair, Vector<const __nv_bfloat16> b) {
  *sum = __half2float(h) + __low2float(*pair) + __high2float(*pair) + __bfloat162float(b[0]);
}

const __constant__ int primes[4] = {2, 3, 5, 7};

struct Source {
  __device__ virtual int get(int i) { return primes[i]; }
};

// prime has a virtual table, which is none of Go's business.
extern "C" __global__ void prime(int* out, int i) {
  Source source, *volatile unknown = &source;
  *out = unknown->get(i);
}
