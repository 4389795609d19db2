// saxpy adds a times x to y, which both have n elements.
__global__ void saxpy(int n, float a, const float* x, float* y) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
