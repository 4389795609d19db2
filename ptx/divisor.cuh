// Division by a number that the host knows, as one multiplication.
// internal/ops/gpu/divisor.go makes the constants.
#pragma once

#include "constants.cuh"

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

#define INLINE __device__ __forceinline__

// Divisor divides a u64 below 2^63 or a u32 below 2^31. Doubling the dividend
// lets one formula serve every divisor, 1 included.
struct Divisor {
  u64 value;
  u64 magic;
  u32 magic32;
  u32 shift;

  INLINE u64 quotient(u64 x) const { return __umul64hi(2 * x, magic) >> shift; }
  INLINE u32 quotient(u32 x) const { return __umulhi(2 * x, magic32) >> shift; }

  // divmod replaces x by its quotient and returns the remainder. Calls in a row
  // split a flat index into coordinates, the fastest first.
  template <class Index>
  INLINE Index divmod(Index& x) const {
    Index q = quotient(x), rest = x - q * Index(value);
    x = q;
    return rest;
  }

  template <class Index>
  INLINE Index remainder(Index x) const { return divmod(x); }
};

// SmallDivisor divides positions inside a tile: dividend times divisor is below 2^31.
struct SmallDivisor {
  u32 value;
  u32 magic;

  INLINE u32 quotient(u32 x) const { return __umulhi(2 * x, magic); }
};
