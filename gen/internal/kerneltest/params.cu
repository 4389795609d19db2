// Kernels with every kind of parameter and of name.
#include <cuComplex.h>
#include <stdint.h>

#include <purecuda.cuh>

#include "shared.cuh"

// scalars writes each of its arguments.
//
// An int, a size_t and an Index are Go ints; the others keep their width.
extern "C" __global__ void scalars(long long* out, int n, size_t bytes, purecuda::Index at, int32_t i32, unsigned u32,
                                   int8_t i8, uint16_t u16, long long i64, bool flag, char letter, double real,
                                   cuFloatComplex z) {
  const long long values[] = {n, (long long)bytes, at, i32, u32, i8, u16, i64, flag, letter, (long long)real,
                              (long long)z.y};
  for (long long value : values) *out++ = value;
}

/**
 * @brief Has parameters whose names Go or a launcher has other uses for.
 * @param range receives the rest, as digits
 */
extern "C" __global__ void __launch_bounds__(32)
    awkward(int* range, int type, int len, int s, int cfg, int args, int driver, int N, int n, int) {
  const int digits[] = {type, len, s, cfg, args, driver, N, n};
  for (int digit : digits) *range = *range * 10 + digit;
}

namespace geometry {

// combine adds or subtracts by.
__global__ void combine(Point* points, Point by, Mode mode) {
  float sign = mode == Mode::kAdd ? 1 : -1;
  points[threadIdx.x].x += sign * by.x;
  points[threadIdx.x].y += sign * by.y;
}

}  // namespace geometry

// repeat writes value N times.
template <class T, int N>
__global__ void repeat(T* out, T value) {
  for (int i = 0; i < N; i++) out[i] = value;
}
template __global__ void repeat<float, 2>(float*, float);
template __global__ void repeat<unsigned char, 3>(unsigned char*, unsigned char);

__global__ void negate(float* x) { *x = -*x; }
__global__ void negate(int* x) { *x = -*x; }

#pragma nv_diag_suppress 177  // unused: only Go launches it
namespace {
__global__ void hidden(void* out, const float (*rows)[3]) { *static_cast<float*>(out) = rows[1][2]; }
}  // namespace

// Term is one summand of a Sum.
struct Term {
  short weight;
  const int* values;
};

struct Sum {
  char bias;
  Term terms[2];
  purecuda::Vector<int> out;
};

// weighted_sum takes device memory inside a struct.
extern "C" __global__ void weighted_sum(int first, Sum sum) {
  for (auto i : purecuda::grid_stride(sum.out.len)) {
    sum.out[i] = first + sum.bias;
    for (Term term : sum.terms) sum.out[i] += term.weight * term.values[i];
  }
}

// follow reads through pointers that are themselves in device memory.
extern "C" __global__ void follow(int* out, const Term* terms, const int* const* table) {
  *out = terms[0].weight * terms[0].values[1] + table[0][2];
}

struct alignas(8) Fp {
  uint32_t limbs[4];
};
typedef long long Ticks;

struct Settings {
  int limb;
  Fp addend;
};

// add_limb adds to one limb of each element, through types that -type replaces.
extern "C" __global__ void add_limb(Fp* elements, Settings settings, Ticks extra) {
  elements[threadIdx.x].limbs[settings.limb] += settings.addend.limbs[settings.limb] + extra;
}

// weights are the coefficients of a polynomial, lowest first.
__constant__ float weights[3];

namespace stats {
__device__ unsigned calls = 40;  // counts the threads of polynomial
}

extern "C" __global__ void polynomial(float* x) {
  atomicAdd(&stats::calls, 1);
  float v = x[threadIdx.x];
  x[threadIdx.x] = weights[0] + v * (weights[1] + v * weights[2]);
}
