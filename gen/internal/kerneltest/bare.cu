// The launchers for these kernels are made from the PTX alone.

struct Pair {
  short first, second;
};

namespace bare {

template <class T>
__global__ void shift(T* out, const T* in, unsigned long long offset, float scale, char small, Pair pair) {
  out[threadIdx.x] = __ldg(in + offset + threadIdx.x) * scale + small + pair.second;
}
template __global__ void shift(float*, const float*, unsigned long long, float, char, Pair);

// Here offset is added to the pointer as it is.
__global__ void poke(char* bytes, unsigned long long offset, double value) { bytes[offset] = value; }

}  // namespace bare
