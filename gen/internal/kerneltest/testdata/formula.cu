__constant__ float offset;

__device__ float formula(float x) { return x * x + offset; }
