// Pad and Copy: src in the top left corner of dst, zeros elsewhere.
#include "columns.cuh"
#include "runs.cuh"

// PadMap can ignore wanted: what is not wanted is outside dst, so it is outside src too and comes out as zero.
struct PadMap : Source {
  u64 cols;

  template <class Index>
  INLINE Column column(Index j, bool) const { return {scaled(j, stride), j >= Index(cols)}; }

  template <class Index>
  INLINE Run<Index> row(Index x, bool) const {
    bool zero = x >= Index(length);
    return {x, zero ? ~Index(0) : Index(length) - x, zero};
  }
};

REMAP_WORDS(pad, PadMap)
REMAP_PACKED(pad, PadMap)
REMAP_LONG(pad, PadMap)
COLUMNS(pad, PadMap)
