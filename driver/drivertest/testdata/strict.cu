// Kernels for the tests of Strict.
#include <purecuda.cuh>

using namespace purecuda;

// next_row must not work in place, since it reads row i+1.
extern "C" __global__ void next_row(Vector<unsigned> out, Vector<const unsigned> in) {
  for (Index i : grid_stride(in.size())) out[i] = in[(i + 1) % in.size()];
}

namespace search {
// Every thread that finds something stores the same value, which is a race that does no harm.
template <class T>
__global__ void any(T* found) { *found = 1; }
template __global__ void any(unsigned*);
}  // namespace search

extern "C" __global__ void increment(unsigned* x) { x[threadIdx.x] += 1; }

extern "C" __global__ void fill(unsigned* x) { x[threadIdx.x] = threadIdx.x; }

// gives_up reports a panic as a kernel in Go does, from thread 0, and leaves its element unwritten.
extern "C" __global__ void gives_up(unsigned* x, volatile unsigned long long* slot, unsigned long long launch) {
  __shared__ volatile unsigned first;
  if (threadIdx.x == 0) {
    atomicExch((unsigned long long*)slot, launch);
    auto queue = (volatile unsigned long long*)slot[1];
    queue[16] = launch;
    __threadfence_system();
    queue[0] = 1;
    if (launch) return;
    first = x[0] = 0;
  }
  __syncthreads();
  x[threadIdx.x] = first + 1;
}
