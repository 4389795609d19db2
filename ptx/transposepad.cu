// TransposePad where a tile does not pay; transpose.cu has the rest.
#include "remap.cuh"

struct TransposePadMap : Source {
  Divisor size;    // bytes in an element
  u64 rows, cols;  // of src

  template <class Index>
  INLINE Column column(Index j, bool) const { return {scaled(j, size.value), j >= Index(rows)}; }

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = size.divmod(x);
    return {scaled(x, stride) + within, Index(size.value) - within, !wanted || x >= Index(cols)};
  }
};

REMAP_KERNEL(transposepad_1, RemapArgs<TransposePadMap>, 4, remap_words<u8>)
REMAP_KERNEL(transposepad_4, RemapArgs<TransposePadMap>, 4, remap_words<u32>)
REMAP_KERNEL(transposepad_16, RemapArgs<TransposePadMap>, 4, remap_words<Vector>)
