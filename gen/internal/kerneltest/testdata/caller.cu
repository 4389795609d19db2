// The function that apply calls is in another image.
extern __device__ float formula(float x);

extern "C" __global__ void apply(int n, float* values) {
  if (threadIdx.x < n) values[threadIdx.x] = formula(values[threadIdx.x]);
}
