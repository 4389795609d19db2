// axpy has the parameters of a typical small kernel.
extern "C" __global__ void axpy(int n, float a, const float* x, float* y) {
  if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x];
}
