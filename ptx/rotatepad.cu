// RotatePad: each column rotated up by one element, cut into blocks, and each
// block padded with zeros.
#include "runs.cuh"

struct RotatePad : Source {
  Divisor padded;  // bytes in a block of dst
  u64 domain;      // bytes in a block of src
  u64 size;        // bytes in an element

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = padded.take(x);
    Index from = x * Index(domain) + within + Index(size);
    if (from >= Index(length)) from -= Index(length);
    bool zero = !wanted || within >= Index(domain);
    return {from, zero ? Index(padded.value) - within : min(Index(domain) - within, Index(length) - from), zero};
  }
};

REMAP_WORDS(rotatepad, RotatePad)
REMAP_PACKED(rotatepad, RotatePad)
REMAP_RUNS(rotatepad, RotatePad)
REMAP_LONG(rotatepad, RotatePad)
