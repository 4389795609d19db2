// Broadcast and Lift: src repeated down and across dst.
#include "repeat.cuh"

struct Broadcast : Source {
  Divisor period;  // bytes in a column of src
  Divisor cols;

  template <class Index>
  INLINE Column column(Index j, bool wanted) const { return {scaled(cols.remainder(j), stride), !wanted}; }

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = period.remainder(x);
    return {within, Index(period.value) - within, !wanted};
  }
};

INLINE void repeat_column(const Remap<Broadcast>& a) { repeat(a.dst, a.map); }

REMAP_WORDS(broadcast, Broadcast)
REMAP_PACKED(broadcast, Broadcast)
REMAP_RUNS(broadcast, Broadcast)
REMAP_LONG(broadcast, Broadcast)
TARGET_KERNEL(broadcast_repeat, Remap<Broadcast>, 4, repeat_column)
