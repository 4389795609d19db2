// A source without kernels, for evaluate.cu.
__device__ float horner(const float* c, int n, float x) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum = sum * x + c[i];
  return sum;
}
