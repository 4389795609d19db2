package topk

// A warp copies the keys of one or several columns to shared memory. A team of lanes shares each column: a lane owns
// a run of it, and knows the best key that is left in that run. For each result the team finds the best of those,
// and then looks through the winner's run together for its next best.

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
	keys    [shortRows + warp.Size]K // with a gap after every 32, against bank conflicts
	winners [shortRows]uint16        // k positions for each column
}

func (m *shortMemory[K]) key(position uint32) *K { return &m.keys[position+position/warp.Size] }

// An entry is a key and its position.
type entry[K register] struct {
	key      K
	position uint32
}

// nowhere is the position of an entry that stands for none. Its key is 0.
const nowhere = ^uint32(0)

// takeShort writes the results of columns of at most shortRows.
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
	source := shortSource[W]{intrinsic.Advance(src, firstCol*p.srcStride), p.srcStride - p.rows, s.byRows}
	loadShort(t, m, source, rows*cols, cols == 1 || source.gap == 0, p.order)
	t.SyncWarp()

	g := newTeam(lane, s.logLanes)
	start := g.number * rows
	end := min(start+rows, rows*cols) // a team without a column has no keys
	from := start + g.member*s.run
	head := m.best(from, min(from+s.run, end), func(entry[K]) bool { return true })
	for i := uint32(0); ; {
		winner, owner := bestOfTeam(t, g, head)
		if g.member == 0 {
			m.winners[g.number*k+i] = uint16(winner.position)
		}
		if i++; i == k {
			break
		}
		runStart := start + (owner-g.firstLane)*s.run
		from := runStart + g.member*s.part
		next, _ := bestOfTeam(t, g, m.best(from, min(from+s.part, runStart+s.run, end), func(e entry[K]) bool {
			return e.key < winner.key || e.key == winner.key && e.position > winner.position
		}))
		if lane == owner {
			head = next
		}
	}
	t.SyncWarp()

	for i := lane; i < cols*k; i += warp.Size {
		col, position := s.byK.Divide(i), uint32(m.winners[i])
		resultAt(values, index, &p, firstCol+int(col)).set(int(i-col*k), source.at(position), int(position-col*rows))
	}
}

// A shortSource is the columns of a warp.
type shortSource[W keys.Word] struct {
	first  *W
	gap    int // between columns
	byRows intmath.SmallDivisor
}

func (s shortSource[W]) at(position uint32) W {
	return intrinsic.LoadReadOnly(intrinsic.Advance(s.first, int(position)+int(s.byRows.Divide(position))*s.gap))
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
			*intrinsic.Advance(m.key(done+lane), i*step) = key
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
			*intrinsic.Advance(m.key(done+lane), i*step) = key
		}
	}
}

// best returns the entry that ranks first among the eligible ones of a range of positions.
func (m *shortMemory[K]) best(from, to uint32, eligible func(entry[K]) bool) entry[K] {
	best := entry[K]{0, nowhere}
	for position := int32(to) - 1; position >= int32(from); position-- {
		if e := (entry[K]{*m.key(uint32(position)), uint32(position)}); e.key >= best.key && eligible(e) {
			best = e
		}
	}
	return best
}

// A team is the adjacent lanes that share a column.
type team struct {
	number, member    uint32
	firstLane, others uint32 // others is the number of lanes, less one
	lanes             uint32 // as a mask
}

func newTeam(lane, logLanes uint32) team {
	others := uint32(1)<<logLanes - 1
	first := lane &^ others
	return team{lane >> logLanes, lane & others, first, others, (2<<others - 1) << first}
}

// bestOfTeam returns the entry that ranks first, and its lane. The lanes' positions rise with their numbers.
func bestOfTeam[K register](t gpu.Thread, g team, own entry[K]) (best entry[K], lane uint32) {
	best.key = own.key
	for step := range 5 {
		if g.others < 1<<step {
			break
		}
		best.key = max(best.key, warp.ShuffleXor(t, best.key, 1<<step))
	}
	holders := t.Ballot(own.key == best.key && own.position != nowhere) & g.lanes
	lane = min(uint32(bits.TrailingZeros32(holders)), g.firstLane+g.others)
	best.position = warp.Shuffle(t, own.position, int(lane))
	return best, lane
}
