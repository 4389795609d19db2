// Broadcast and Lift: src repeated down and across dst.
#include "repeat.cuh"

// Lift repeats each column of src down the same column of dst. With a stride of 0, they are all one.
struct Lift : Source {
  Divisor period;  // bytes in a column of src

  template <class Index>
  INLINE Run<Index> row(Index x, bool wanted) const {
    Index within = period.remainder(x);
    return {within, Index(period.value) - within, !wanted};
  }
};

// Broadcast repeats the columns too. That costs narrow words a third of their speed.
struct Broadcast : Lift {
  Divisor cols;

  template <class Index>
  INLINE Column column(Index j, bool wanted) const { return {scaled(cols.remainder(j), stride), !wanted}; }
};

template <class Word>
INLINE void lift_words(const Remap<Broadcast>& a) { remap_words<Word, Lift>(a.dst, a.map); }

INLINE void repeat_column(const Remap<Broadcast>& a) { repeat(a.dst, a.map); }

REMAP_WORDS(broadcast, Broadcast)
REMAP_PACKED(broadcast, Broadcast)
REMAP_RUNS(broadcast, Broadcast)
REMAP_LONG(broadcast, Broadcast)
TARGET_KERNEL(broadcast_repeat, Remap<Broadcast>, 4, repeat_column)
TARGET_KERNEL(lift_1, Remap<Broadcast>, 4, lift_words<u8>)
TARGET_KERNEL(lift_2, Remap<Broadcast>, 4, lift_words<u16>)
