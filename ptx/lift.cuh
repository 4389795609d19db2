// The map of Lift, which that of Broadcast extends.
#pragma once

#include "remap.cuh"

// LiftMap repeats each column of src down the same column of dst. With a stride of 0, it repeats one column down all.
struct LiftMap : Source {
  Divisor period;  // bytes in a column of src

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = period.remainder(x);
    return {within, Index(period.value) - within, !wanted};
  }
};
