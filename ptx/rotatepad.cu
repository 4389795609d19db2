// RotatePad: each column rotated up by one element, cut into blocks, and each
// block padded with zeros.
#include "columns.cuh"
#include "runs.cuh"

struct RotatePadMap : Source {
  Divisor padded;  // bytes in a block of dst
  u64 domain;      // bytes in a block of src
  u64 shift;       // bytes of src before the first that is used: an element, and any blocks that dst leaves out

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = padded.divmod(x);
    Index from = x * Index(domain) + within + Index(shift);
    if (from >= Index(length)) from -= Index(length);
    bool zero = !wanted || within >= Index(domain);
    return {from, zero ? Index(padded.value) - within : min(Index(domain) - within, Index(length) - from), zero};
  }
};

REMAP_WORDS(rotatepad, RotatePadMap)
REMAP_PACKED(rotatepad, RotatePadMap)
REMAP_LONG(rotatepad, RotatePadMap)
COLUMNS(rotatepad, RotatePadMap)
