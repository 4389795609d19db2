// Collapse: every step-th element of each column.
#include "columns.cuh"
#include "runs.cuh"

struct CollapseMap : Source {
  Divisor size;  // bytes in an element
  u64 step;      // bytes from one picked element to the next

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = size.divmod(x);
    return {scaled(x, step) + within, Index(size.value) - within, !wanted};
  }
};

REMAP_WORDS(collapse, CollapseMap)
REMAP_RUNS(collapse, CollapseMap)
REMAP_LONG(collapse, CollapseMap)
COLUMNS_WORDS(collapse, CollapseMap, u8, 1)
