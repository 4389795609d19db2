// SelectRows and SelectRowsTransposed: the rows of src that a list names.
// To these kernels, the src of SelectCols is one column whose elements are its columns.
#include "columns.cuh"
#include "runs.cuh"
#include "select_source.cuh"

// InnerElement is where an element of dst comes from, if that is one of the inner rows.
struct InnerElement {
  const char* p;
  bool found;
};

struct SelectMap : SelectSource {
  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = size.divmod(x);
    Column found = find(x, wanted);
    return {found.offset + within, Index(size.value) - within, found.zero};
  }

  INLINE InnerElement inner(Column column, u32 e, bool wanted) const {
    u32 row = index(e, wanted);
    return {base + column.offset + scaled(row, size.value), !wanted || row - 1 < u32(innerRows)};
  }
};

struct SelectTransposedMap : SelectSource {
  template <class Index>
  INLINE Column column(Index j, bool wanted) const { return find(j, wanted); }

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = size.divmod(x);
    return {scaled(x, stride) + within, Index(size.value) - within, !wanted};
  }

  INLINE InnerElement inner(Column column, u32 e, bool) const {
    return {base + column.offset + scaled(e, stride), column.offset - size.value < innerRows * size.value};
  }

  // With gaps between the rows, each counts as a column by itself.
  template <class Index>
  INLINE u64 offset_in_column(Column column, Run<Index> run) const { return (rowStride == size.value ? column.offset : 0) + size.value - run.left; }
};

// select_vectors is remap_runs with a shorter way for the usual vector, which has parts of at most two elements, from inner rows.
template <class Map>
INLINE void select_vectors(const RemapArgs<Map>& a) {
  const Map& map = a.srcMap;
  remap_runs(a, [&](Column column, const DstVector<u32>& out) {
    u32 e = out.x + out.lo, within = map.size.divmod(e);
    int cut = min(u32(map.size.value) - within, 16u - out.lo) + out.lo;
    if (map.innerRows) {
      InnerElement first = map.inner(column, e, true), second = map.inner(column, e + 1, cut < out.hi);
      if (first.found && second.found) {
        Unshifted a = load_bytes(first.p + within - out.lo, out.lo, cut), b = load_bytes(second.p - cut, cut, out.hi);
        return splice(a.vector(), b.vector(), cut);
      }
    }
    return gather_runs(map, column, out);
  });
}

REMAP_WORDS(select, SelectMap)
REMAP_KERNEL(select_runs, RemapArgs<SelectMap>, 5, select_vectors)
REMAP_LONG(select, SelectMap)
REMAP_WORDS(select_transposed, SelectTransposedMap)
REMAP_KERNEL(select_transposed_runs, RemapArgs<SelectTransposedMap>, 5, select_vectors)
REMAP_LONG(select_transposed, SelectTransposedMap)
COLUMNS(select, SelectMap)
COLUMNS_WORDS(select, SelectMap, u16, 2)
COLUMNS_WORDS(select, SelectMap, u32, 4)
