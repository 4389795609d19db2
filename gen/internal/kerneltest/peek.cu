// Compiled twice: with the device header's checks and without.
#include <purecuda.cuh>

// peek reads element i of v.
extern "C" __global__ void peek(purecuda::Vector<const int> v, int i, int* out) { *out = v[i]; }
