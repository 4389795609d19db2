// coefficients are those of evaluate's polynomial, highest first.
__constant__ float coefficients[3];

// negate_coefficient gives the negative of one.
__global__ void negate_coefficient(float* out, int i) { *out = -coefficients[i]; }
