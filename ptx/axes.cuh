// The outer axes of an array, which turn the flat index of a run or a matrix into its offsets in dst and src.
#pragma once

#include "divisor.cuh"

struct BatchAxis {
  Divisor size;
  u64 dst, src;  // strides in bytes
};

struct Offsets {
  u64 dst, src;
};

// BatchAxes lists the fastest first.
struct BatchAxes {
  u64 count;
  BatchAxis axis[maxAxes];

  // advance divides index by the axes from first up to end, and adds the offsets of those coordinates to at.
  template <class Index>
  INLINE void advance(Offsets& at, Index& index, u32 first, u32 end) const {
#pragma unroll 1
    for (u32 i = first; i < end; i++) {
      Index coordinate = axis[i].size.divmod(index);
      at.dst += coordinate * axis[i].dst;
      at.src += coordinate * axis[i].src;
    }
  }

  template <class Index>
  INLINE Offsets locate(Index index) const {
    Offsets at = {0, 0};
    advance(at, index, 0, count);
    return at;
  }
};
