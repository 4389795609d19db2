// What the kernels of the selections share: src, and the list of indices.
#pragma once

#include "error_report.cuh"
#include "remap.cuh"

// SelectSource is what the maps of the calls share.
struct SelectSource : Source {
  Divisor size;        // bytes in an element
  u64 rowStride;       // bytes from one row to the next; more than size only for SelectCols
  u64 rows;            // of src
  u64 innerRows;       // how many after the first have a vector of src on both sides
  const char* list;    // of u32 indices
  u64 unchecked;       // how many indices the kernel must check: all, or none if the host did
  ErrorArgs errors;    // ops/select.go reads the report

  INLINE u32 index(u64 k, bool wanted = true) const { return load<u32>(list + 4 * k, wanted); }

  // find returns where the k-th row of the list is in a column. A row that src lacks is zero.
  template <class Index>
  INLINE Column find(Index k, bool wanted) const {
    u32 row = index(k, wanted);
    return {scaled<Index>(row, rowStride), !wanted || row >= rows};
  }

  // finish reports an index that is out of range, unless one has been already.
  INLINE void finish() const {
#pragma unroll 1
    for (u64 k = u64(blockIdx.x) * blockDim.x + threadIdx.x; k < unchecked; k += u64(gridDim.x) * blockDim.x) {
      if (index(k) < rows) continue;
      errors.report(k, index(k), rows);
      return;
    }
  }
};
