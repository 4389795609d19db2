// Broadcast and Lift: src repeated down and across dst. lift.cu has their kernels with a tile.
#include "lift.cuh"
#include "repeat.cuh"
#include "repeat_across.cuh"

// BroadcastMap repeats the columns too. That costs words of 1 and 2 bytes a third of their speed.
struct BroadcastMap : LiftMap {
  Divisor cols;

  template <class Index>
  INLINE Column column(Index j, bool wanted) const { return {scaled(cols.remainder(j), stride), !wanted}; }
};

template <class Word>
INLINE void lift_words(const RemapArgs<BroadcastMap>& a) { remap_words<Word, LiftMap>(a.dst, a.srcMap); }

INLINE void repeat_column(const RemapArgs<BroadcastMap>& a) { repeat(a.dst, a.srcMap); }

INLINE void repeat_columns(const SpansArgs<BroadcastMap>& a) { repeat_across(a.dst, a.srcMap); }

REMAP_WORDS(broadcast, BroadcastMap)
REMAP_PACKED(broadcast, BroadcastMap)
REMAP_RUNS(broadcast, BroadcastMap)
REMAP_LONG(broadcast, BroadcastMap)
REMAP_KERNEL(broadcast_repeat, RemapArgs<BroadcastMap>, 4, repeat_column)
REMAP_KERNEL(broadcast_across, SpansArgs<BroadcastMap>, 6, repeat_columns)
REMAP_KERNEL(lift_1, RemapArgs<BroadcastMap>, 4, lift_words<u8>)
REMAP_KERNEL(lift_2, RemapArgs<BroadcastMap>, 4, lift_words<u16>)
