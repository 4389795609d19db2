package radix

import (
	"unsafe"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/tally"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// countDigits adds to counts[place][digit] the number of keys that have that digit there.
//
//purecuda:kernel block=1024 minblocks=1 shared=bytes unchecked oneentry types=uint8,uint16,uint32,uint64
func countDigits[W keys.Word](t gpu.Thread, bytes *tally.Bytes, counts *[maxPlaces][digits]int, src *W, n int, order keys.Order) {
	tally.Clear(t, &bytes[0][0], digits*warp.Size)
	if isFloat[W](order) {
		for x := range tally.Elements(t, src, n, tuning.SortCountLoads) {
			tally.AddBytes(t, bytes, keys.Float(x, order))
		}
	} else {
		for x := range tally.Elements(t, src, n, tuning.SortCountLoads) {
			tally.AddBytes(t, bytes, keys.Integer(x, order))
		}
	}
	t.Sync()
	size := uint32(unsafe.Sizeof(*src))
	for i := range t.BlockStride(int(size) * digits) {
		place, digit := uint32(i)%size, uint32(i)/size
		if total := bytes.Total(size, place, digit); total != 0 {
			gpu.FetchAdd(&counts[place][digit], int(total))
		}
	}
}
