// The axes of an array that only say where a run or a matrix starts.
#pragma once

#include "divisor.cuh"

struct Axis {
  Divisor size;
  u64 dst, src;  // strides in bytes
};

struct Offsets {
  u64 dst, src;
};

// Axes lists the fastest first.
struct Axes {
  u64 count;
  Axis axis[8];

  // advance takes the digits of the axes from first up to end off index, and adds their offsets to at.
  template <class Index>
  INLINE void advance(Offsets& at, Index& index, u32 first, u32 end) const {
#pragma unroll 1
    for (u32 i = first; i < end; i++) {
      Index digit = axis[i].size.take(index);
      at.dst += digit * axis[i].dst;
      at.src += digit * axis[i].src;
    }
  }

  template <class Index>
  INLINE Offsets locate(Index index) const {
    Offsets at = {0, 0};
    advance(at, index, 0, count);
    return at;
  }
};
