// SelectRows and SelectRowsTransposed: the rows of src that a list names.
#include "runs.cuh"

template <bool Transposed>
struct Selection : Source {
  Divisor size;  // bytes in an element
  u64 rows;      // of src
  const char* list;
  u64 unchecked;   // indices that the host could not check
  u64* alarms[2];  // the stream's and dst's; ops/select.go reads what they get

  INLINE u32 index(u64 k, bool wanted = true) const { return load<u32>(list + 4 * k, wanted); }

  // find returns where the k-th row of the list is in a column. A row that src lacks is zero.
  template <class Index>
  INLINE Column find(Index k, bool wanted) const {
    u32 row = index(k, wanted);
    return {scaled<Index>(row, size.value), !wanted || row >= rows};
  }

  // finish reports an index that is out of range, unless one has been already.
  INLINE void finish() const {
#pragma unroll 1
    for (u64 k = thread_number<u64>(); k < unchecked; k += u64(gridDim.x) * targetThreads) {
      if (index(k) < rows) continue;
      for (u64* alarm : alarms)
        if (atomicCAS(alarm, 0, 1 + Transposed) == 0) alarm[1] = k, alarm[2] = index(k), alarm[3] = rows;
      return;
    }
  }
};

struct Select : Selection<false> {
  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = size.take(x);
    Column found = find(x, wanted);
    return {found.offset + within, Index(size.value) - within, found.zero};
  }
};

struct SelectTransposed : Selection<true> {
  template <class Index>
  INLINE Column column(Index j, bool wanted) const { return find(j, wanted); }

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = size.take(x);
    return {scaled(x, stride) + within, Index(size.value) - within, !wanted};
  }

  template <class Index>
  INLINE u64 depth(Column column, Run<Index> run) const { return column.offset + size.value - run.left; }
};

REMAP_WORDS(select, Select)
REMAP_RUNS(select, Select)
REMAP_WORDS(select_transposed, SelectTransposed)
REMAP_RUNS(select_transposed, SelectTransposed)
