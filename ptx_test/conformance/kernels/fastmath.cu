// Calls that -use_fast_math turns into approximate or flushing instructions.
#include "common.cuh"

UNARY(float, sqrtf)
UNARY(float, rsqrtf)
UNARY(float, expf)
UNARY(float, exp10f)
UNARY(float, logf)
UNARY(float, log2f)
UNARY(float, sinf)
UNARY(float, cosf)
UNARY(float, erff)
UNARY(float, atanf)
UNARY(float, roundf)
UNARY(float, floorf)
BINARY(float, fdividef)
BINARY(float, fdimf)
