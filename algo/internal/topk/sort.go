package topk

// Results are sorted in place by a bitonic network, which needs no scratch memory. It merges sorted blocks of one
// width after another. The first step of a merge compares each place with its mirror image in the two blocks, and the
// others with the place at half the distance of the step before. Each puts the better element first, so places past
// the end can be left out, and any length works.

import (
	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
)

const sortTile = tuning.TopKSortTile

// A sortStep pairs places that are distance apart, or in a block of twice that, mirror images.
type sortStep struct {
	distance int
	mirror   bool
}

// orderPair does the step for one pair of the first n places.
func orderPair[W keys.Word](r result[W], n, pair int, step sortStep, o keys.Order) {
	i := pair + pair&-step.distance
	j := i + step.distance
	if step.mirror {
		j = i ^ (2*step.distance - 1)
	}
	if j >= n {
		return
	}
	a, aRow := r.at(i)
	b, bRow := r.at(j)
	if aKey, bKey := keyOf(a, o), keyOf(b, o); bKey > aKey || bKey == aKey && bRow < aRow {
		r.set(i, b, bRow)
		r.set(j, a, aRow)
	}
}

// A tileJob is what sortTiles does.
type tileJob uint8

const (
	sortSource  tileJob = iota // sort a whole column of src, and keep the first k
	sortResult                 // sort each tile of the result
	finishMerge                // do the steps of a merge that stay within a tile
)

type sortMemory[W keys.Word] struct {
	rows   [sortTile]int
	values [sortTile]W
}

// sortTiles gives each block a tile, of which a column has that many.
//
//purecuda:kernel block=512 shared=m unchecked oneentry types=uint8,uint16,uint32,uint64
func sortTiles[W keys.Word](t gpu.Thread, m *sortMemory[W], values *W, index *uint32, src *W, p problem, tiles uint32, job tileJob) {
	col, number := locateBlock(t, tiles)
	first := number * sortTile
	out, tile := resultAt(values, index, &p, col), resultIn(m.values[:], m.rows[:])
	kept := min(p.k-first, sortTile)
	n := kept
	if job == sortSource {
		n = p.rows
	}
	for i := range t.BlockStride(n) {
		if job == sortSource {
			m.values[i], m.rows[i] = *intrinsic.Advance(src, col*p.srcStride+i), i
		} else {
			m.values[i], m.rows[i] = out.at(first + i)
		}
	}
	t.Sync()
	for width := 1; width < n; width *= 2 {
		if job == finishMerge && 2*width < n {
			continue
		}
		for distance := width; distance > 0; distance /= 2 {
			for pair := range t.BlockStride(n/2 + distance/2) {
				orderPair(tile, n, pair, sortStep{distance, distance == width && job != finishMerge}, p.order)
			}
			t.Sync()
		}
	}
	for i := range t.BlockStride(kept) {
		out.set(first+i, m.values[i], m.rows[i])
	}
}

// sortAcrossTiles does one step for each column, which has 2^logPairs pairs.
//
//purecuda:kernel block=512 unchecked oneentry types=uint8,uint16,uint32,uint64
func sortAcrossTiles[W keys.Word](t gpu.Thread, values *W, index *uint32, p problem, logPairs uint32, step sortStep) {
	pair := t.GlobalIndex().X
	orderPair(resultAt(values, index, &p, pair>>logPairs), p.k, pair&(1<<logPairs-1), step, p.order)
}
