package conformance

import "math"

func syncTrials() []trial {
	const n, rounds = 64, 5
	u := randomInts[uint32](1, n*rounds)
	consumed := generate(n, func(t int) (total uint32) {
		for r := range rounds {
			total = total*3 + u[r*n+(t^31)]
		}
		return total
	})
	relayed := generate(n, func(t int) uint32 { return uint32(1 + (n-1+t)*(n-t)/2) })
	votes := generate(3*70, func(i int) int32 { return []int32{0, 40*4 + 1, 70*4 + 3}[i/70] })
	exchanged := generate(n, func(t int) uint32 { return uint32([]int{(t+1)*7 + 1, t + 99}[t%2]) })
	return []trial{
		launch("spin_lock_global", 2, n, scratch(4), out(4)).gives(uint32(127 * 128 / 2)),
		launch("spin_lock_shared", 2, n, out(8)).gives([]uint32{63 * 64 / 2, 63 * 64 / 2}),
		launch("relay", 1, n, out(4*n)).gives(relayed),
		launch("named_barriers", 1, 2*n, in(u), int32(rounds), out(4*n)).gives(consumed),
		launch("barrier_reductions", 3, 70, out(4*3*70)).gives(votes),
		launch("barrier_after_exit", 1, 128, int32(45), out(4*45)).gives(generate(45, func(t int) int32 { return int32((44 - t) * (44 - t)) })),
		launch("warp_exchange", 1, n, out(4*n)).gives(exchanged),
	}
}

func warpTrials() []trial {
	const n = 64
	u := in(randomInts[uint32](1, n))
	return []trial{
		launch("shuffles", 1, n, u, out(4*6*n)),
		launch("shuffle_across_branches", 1, n, u, out(4*n)),
		launch("votes", 1, n, u, out(16*n)),
		launch("matches", 1, n, u, out(16*n)),
		launch("reductions", 1, n, u, out(4*8*n)),
		launch("warp_layout", 0, 0, out(8*75)).shaped([3]int{1, 1, 1}, [3]int{5, 3, 5}),
	}
}

func groupsTrials() []trial {
	const n = 64
	u, wide := in(randomInts[uint32](1, n)), randomInts[uint32](2, 4*n)
	met := generate(4*n, func(t int) [2]uint32 {
		tile := wide[t/n*n:]
		return [2]uint32{sum(n, func(i int) uint32 { return tile[i] }), tile[40]}
	})
	return []trial{
		launch("wide_tiles", 2, 2*n, in(wide), out(8*4*n)).gives(met),
		launch("tile_collectives", 1, n, u, out(16*n)),
		launch("labeled_groups", 1, n, u, out(16*n)),
	}
}

// totals is Totals of atomics.cu.
type totals struct {
	Add64, Min64, Max64, And64, Or64, Xor64, Product64, Swapped64 uint64
	SignedMin64, SignedMax64                                      int64
	AddDouble                                                     float64
	Add, Sub, Min, Max, All, Any, Parity, Inc, Dec, Swapped       uint32
	SignedMin, SignedMax                                          int32
	AddFloat                                                      float32
	Product16                                                     [2]uint16
}

func (t *totals) add(wide uint64) {
	v := uint32(wide >> 20)
	t.Add64, t.Min64, t.Max64 = t.Add64+wide, min(t.Min64, wide), max(t.Max64, wide)
	t.And64, t.Or64, t.Xor64 = t.And64&(wide|0xf0f0f0f0f0f0f0f0), t.Or64|wide&0x0ff00ff00ff00ff0, t.Xor64^wide
	t.SignedMin64, t.SignedMax64 = min(t.SignedMin64, int64(wide)), max(t.SignedMax64, int64(wide))
	t.Add, t.Sub, t.Min, t.Max = t.Add+v, t.Sub-v, min(t.Min, v), max(t.Max, v)
	t.All, t.Any, t.Parity = t.All&(v|0xff00ff00), t.Any|v&0x00ffff00, t.Parity^v
	t.Inc, t.Dec = (t.Inc+1)%37, (t.Dec+36)%37
	t.SignedMin, t.SignedMax = min(t.SignedMin, int32(v)), max(t.SignedMax, int32(v))
	t.AddDouble, t.AddFloat = t.AddDouble+float64(v), t.AddFloat+float32(v%256)
	t.Product64 *= wide | 1
	t.Product16[v%2] *= uint16(v%256 | 1)
}

func atomicsTrials() []trial {
	const n = 128
	values := randomInts[uint64](1, n)
	start := totals{Min64: math.MaxUint64, And64: math.MaxUint64, Product64: 1, Min: math.MaxUint32, All: math.MaxUint32, Product16: [2]uint16{1, 1}}
	want := struct {
		Totals totals
		Taken  uint64
	}{Totals: start}
	for _, v := range values {
		want.Totals.add(v)
		want.Taken += v + uint64(uint32(v>>20))
	}
	return []trial{
		launch("atomics_global", 2, n/2, in(values), inOut(start), out(8), scratch(4)).gives(want),
		launch("atomics_shared", 1, n, in(values), inOut(start), out(8)).gives(want),
	}
}
