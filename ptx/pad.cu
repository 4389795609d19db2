// Pad and Copy: src in the top left corner of dst, zeros elsewhere.
#include "runs.cuh"

// Whatever is not wanted is outside dst, and so outside src too.
struct Pad : Source {
  u64 cols;

  template <class Index>
  INLINE Column column(Index j, bool) const { return {scaled(j, stride), j >= Index(cols)}; }

  template <class Index>
  INLINE Run<Index> row(Index x, bool) const {
    bool zero = x >= Index(length);
    return {x, zero ? ~Index(0) : Index(length) - x, zero};
  }
};

REMAP_WORDS(pad, Pad)
REMAP_PACKED(pad, Pad)
REMAP_RUNS(pad, Pad)
REMAP_LONG(pad, Pad)
