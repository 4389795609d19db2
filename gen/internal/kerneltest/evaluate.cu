// A kernel that needs coefficients.cu and horner.cu.
extern __constant__ float coefficients[3];
__device__ float horner(const float* c, int n, float x);

// evaluate replaces x by the value of a polynomial there.
__global__ void evaluate(float* x) { *x = horner(coefficients, 3, *x); }
