package topk

// A warp copies the keys of one or several columns to shared memory. A team of lanes shares each column: a lane owns
// a run of it, and knows the largest key that is left in that run. For each result the team looks through the first
// run that has the largest of those, and replaces the winner by 0. Keys that were 0 from the start come last, by rows.

import (
	"math/bits"

	"github.com/purecuda/purecuda/algo/internal/keys"
	"github.com/purecuda/purecuda/algo/internal/tuning"
	"github.com/purecuda/purecuda/gpu"
	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/kernel/intrinsic"
	"github.com/purecuda/purecuda/internal/kernel/warp"
)

// shortRows is the most keys that a warp holds.
const shortRows = warp.Size * warp.Size

// A shortPlan says how lanes share a column.
type shortPlan struct {
	logLanes    uint32 // of a team
	run, part   uint32 // the keys that a lane owns, and those of a winner's run that it looks at
	byRows, byK intmath.SmallDivisor
}

// shortMemory is a warp's shared memory. A position counts down each of its columns in turn.
type shortMemory[K register] struct {
	keys    [shortRows + warp.Size]K // with a 0 after every 32, against bank conflicts
	winners [shortRows]uint16        // k positions for each column
}

func slotOf(position uint32) uint32 { return position + position/warp.Size }

// takeShort writes the results of columns of at most shortRows. Those of a warp span less than 2^32 words in each matrix.
//
//purecuda:kernel block=128 shared=all unchecked oneentry types=uint8:uint32,uint16:uint32,uint32:uint32,uint64:uint64
func takeShort[W keys.Word, K register](t gpu.Thread, all *[tuning.TopKShortWarps]shortMemory[K], values *W, index *uint32, src *W, p problem, s shortPlan) {
	teams := uint32(warp.Size) >> s.logLanes
	firstCol := (t.BlockIndex().X*tuning.TopKShortWarps + t.Warp()) * int(teams)
	if firstCol >= p.cols {
		return
	}
	m, lane := &all[t.Warp()], uint32(t.Lane())
	rows, cols, k := uint32(p.rows), uint32(min(int(teams), p.cols-firstCol)), uint32(p.k)
	source := shortSource[W]{intrinsic.Advance(src, firstCol*p.srcStride), uint32(p.srcStride - p.rows), s.byRows}
	loadShort(t, m, source, rows*cols, cols == 1 || source.gap == 0, p.order)
	m.keys[slotOf(lane*warp.Size)+warp.Size] = 0
	t.SyncWarp()

	g := newTeam(lane, s.logLanes)
	start, winners := g.number*rows, m.winners[g.number*k:]
	end := min(start+rows, rows*cols) // a team without a column has no keys
	if found := m.takeLargest(t, g, s, start, end, winners[:k]); found < k && g.member == 0 {
		for position := start; position < end && found < k; position++ {
			if keyOf(source.at(position), p.order) == 0 {
				winners[found] = uint16(position)
				found++
			}
		}
	}
	t.SyncWarp()

	first := resultAt(values, index, &p, firstCol)
	for i := lane; i < cols*k; i += warp.Size {
		col, position, out := s.byK.Divide(i), uint32(m.winners[i]), first
		out.values = intrinsic.Advance(out.values, int(col*uint32(p.valuesStride)))
		out.index = intrinsic.Advance(out.index, int(col*uint32(p.indexStride*p.indexWords)))
		out.set(int(i-col*k), source.at(position), int(position-col*rows))
	}
}

// takeLargest fills winners from the team's positions, until only keys of 0 are left. It returns how many it has found.
func (m *shortMemory[K]) takeLargest(t gpu.Thread, g team, s shortPlan, start, end uint32, winners []uint16) (found uint32) {
	var head K
	from := start + g.member*s.run
	if to := min(from+s.run, end); from < to {
		for _, key := range m.keys[slotOf(from) : slotOf(to-1)+1] {
			head = max(head, key)
		}
	}
	t.SyncWarp() // from here on, each key is touched by one lane only
	largest, _ := largestOfTeam(t, g, head, 0)
	for range uint32(len(winners)) {
		owner := g.first(t, head == largest)
		runStart := start + owner*s.run
		from := runStart + g.member*s.part
		best, second, position := m.topTwo(from, min(from+s.part, runStart+s.run, end))
		if g.first(t, best == largest) == g.member && largest > 0 {
			winners[found], m.keys[slotOf(position)], best = uint16(position), 0, second
		}
		if largest > 0 {
			found++
		}
		if g.member == owner {
			head = 0
		}
		others, next := largestOfTeam(t, g, head, best)
		if largest = max(others, next); g.member == owner {
			head = next
		}
	}
	return found
}

// topTwo returns the two largest keys of a range of positions, and the first position of the largest unless that is 0.
func (m *shortMemory[K]) topTwo(from, to uint32) (best, second K, position uint32) {
	for ; from < to; from++ {
		intrinsic.KeepRolled()
		key := m.keys[slotOf(from)]
		if key > best {
			position = from
		}
		best, second = max(best, key), max(second, min(best, key))
	}
	return best, second, position
}

// A shortSource is the columns of a warp.
type shortSource[W keys.Word] struct {
	first  *W
	gap    uint32 // between columns
	byRows intmath.SmallDivisor
}

func (s shortSource[W]) at(position uint32) W {
	return intrinsic.LoadReadOnly(intrinsic.Advance(s.first, int(position+s.byRows.Divide(position)*s.gap)))
}

// loadShort stores the keys of n positions. It loads several elements before it uses the first.
func loadShort[W keys.Word, K register](t gpu.Thread, m *shortMemory[K], s shortSource[W], n uint32, dense bool, o keys.Order) {
	const denseBatch, batch, step = 16, 8, warp.Size + 1
	lane, done := uint32(t.Lane()), uint32(0)
	for ; dense && done+denseBatch*warp.Size <= n; done += denseBatch * warp.Size {
		var elements [denseBatch]W
		var made [denseBatch]K
		for i := range elements {
			elements[i] = intrinsic.LoadReadOnly(intrinsic.Advance(intrinsic.Advance(s.first, int(done+lane)), i*warp.Size))
		}
		toKeys(made[:], elements[:], o)
		for i, key := range made {
			*intrinsic.Advance(&m.keys[slotOf(done+lane)], i*step) = key
		}
	}
	for ; done < n; done += batch * warp.Size {
		var elements [batch]W
		var made [batch]K
		for i := range elements {
			elements[i] = s.at(min(done+lane+uint32(i)*warp.Size, n-1))
		}
		toKeys(made[:], elements[:], o)
		for i, key := range made {
			*intrinsic.Advance(&m.keys[slotOf(done+lane)], i*step) = key
		}
	}
}

// A team is the adjacent lanes that share a column.
type team struct{ number, member, firstLane, size uint32 }

func newTeam(lane, logLanes uint32) team {
	size := uint32(1) << logLanes
	return team{lane >> logLanes, lane & (size - 1), lane &^ (size - 1), size}
}

// first returns the first member that votes true. One does.
func (g team) first(t gpu.Thread, vote bool) uint32 {
	return uint32(bits.TrailingZeros32(t.Ballot(vote) >> g.firstLane))
}

// largestOfTeam returns the largest a and the largest b. Two at once hide each other's latency.
func largestOfTeam[K register](t gpu.Thread, g team, a, b K) (K, K) {
	for step := range 5 {
		if step == 2 && g.size <= 4 { // a test at each step would cost more than the steps that it saves
			break
		}
		mask := int(1 << step & (g.size - 1))
		a, b = max(a, warp.ShuffleXor(t, a, mask)), max(b, warp.ShuffleXor(t, b, mask))
	}
	return a, b
}
