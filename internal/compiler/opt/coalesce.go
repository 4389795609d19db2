package opt

// The pass "coalesce" joins loads, or stores, that together cover an aligned
// run of up to 16 bytes into one. Loads move up to the first of them, past no
// check and nothing that may change their bytes. Stores move down to the last,
// past nothing that may touch theirs. No byte is accessed that was not before.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A run is the accesses that cover some aligned bytes, in order of address.
type run struct {
	location
	members []*ir.Value
	values  []*ir.Value // that stores write
	anchor  *ir.Value   // the member at whose place the wide access goes
	words   []*ir.Value // of a load, once it is made
}

func coalesce(f *ir.Func) bool {
	// One after the other, so that a load and a store cannot move past each other unseen.
	loads := joinAccesses(f, ir.OpLoad)
	f.Tidy()
	return joinAccesses(f, ir.OpStore) || loads
}

func joinAccesses(f *ir.Func, op ir.Op) bool {
	runs := map[*ir.Value]*run{}
	for _, b := range f.Blocks {
		findRuns(b, op, runs)
	}
	return len(runs) > 0 && rewrite(f, func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch r := runs[v]; {
		case r == nil:
			return nil
		case op == ir.OpLoad:
			return r.load(b, v)
		case v == r.anchor:
			r.store(b)
		}
		return dropped
	})
}

func findRuns(b *ir.Block, op ir.Op, runs map[*ir.Value]*run) {
	type start struct {
		base   *ir.Value
		offset int64
	}
	var candidates []*ir.Value
	starting, place := map[start]*ir.Value{}, map[*ir.Value]int{}
	alignments := map[*ir.Value]int64{}
	for i, v := range b.Values {
		if v.Op != op || v.Text != "" {
			continue
		}
		l := locationOf(v)
		if alignments[l.base] == 0 {
			alignments[l.base] = alignmentOf(l.base)
		}
		if alignments[l.base] > l.size && l.offset%l.size == 0 && starting[start{l.base, l.offset}] == nil {
			starting[start{l.base, l.offset}], place[v], candidates = v, i, append(candidates, v)
		}
	}
	for width := int64(vectorBytes); width > 1; width /= 2 {
		for _, v := range candidates {
			r := &run{location: locationOf(v)}
			if r.size >= width || r.offset%width != 0 || alignments[r.base] < width {
				continue
			}
			for r.size = 0; r.size < width; {
				next := starting[start{r.base, r.offset + r.size}]
				if next == nil || runs[next] != nil {
					break
				}
				r.members, r.size = append(r.members, next), r.size+accessType(next).Size()
			}
			if r.size == width && r.canGather(b, place) {
				for _, m := range r.members {
					runs[m], r.values = r, append(r.values, m.Args[1:]...)
				}
			}
		}
	}
}

// canGather sets the anchor, and reports whether every member can move there.
func (r *run) canGather(b *ir.Block, place map[*ir.Value]int) bool {
	byPlace := func(x, y *ir.Value) int { return place[x] - place[y] }
	isLoad := r.members[0].Op == ir.OpLoad
	if r.anchor = slices.MaxFunc(r.members, byPlace); isLoad {
		r.anchor = slices.MinFunc(r.members, byPlace)
	}
	for _, m := range r.members {
		l := locationOf(m)
		if distance := place[m] - place[r.anchor]; max(distance, -distance) > maxBetween {
			return false
		}
		for _, v := range b.Values[min(place[m], place[r.anchor]):max(place[m], place[r.anchor])] {
			reads := v.Op == ir.OpLoad || v.Op == ir.OpLoadVector
			if v != m && (mayChange(v, l) || isLoad && isCheck(v) || !isLoad && reads && locationOf(v).overlaps(l)) {
				return false
			}
		}
	}
	return true
}

// wordType returns the type of the wide access's parts: that of the members, if it can be.
func (r *run) wordType() ir.Type {
	t := accessType(r.members[0])
	if t.Size() < 4 || t == ir.Ptr || slices.ContainsFunc(r.members, func(m *ir.Value) bool { return accessType(m) != t }) {
		return ir.Int(min(r.size, 4))
	}
	return t
}

// load returns the value of the member v, and makes the wide load if v is the first.
func (r *run) load(b *ir.Builder, v *ir.Value) *ir.Value {
	t := r.wordType()
	if n := r.size / t.Size(); v == r.anchor && n == 1 {
		r.words = []*ir.Value{b.Load(t, b.Offset(r.base, r.offset))}
	} else if v == r.anchor {
		vector := b.Op(ir.OpLoadVector, b.Offset(r.base, r.offset))
		vector.Aux, vector.Off = n, int64(t)
		r.words = b.Results(vector, slices.Repeat([]ir.Type{t}, int(n))...)
	}
	offset := locationOf(v).offset - r.offset
	words := r.words[offset/t.Size():]
	if v.Type.Size() > t.Size() {
		return compose(b, words[:2], v.Type)
	}
	return extract(b, words[0], offset%t.Size(), v.Type)
}

func (r *run) store(b *ir.Builder) {
	t, args := r.wordType(), []*ir.Value{b.Offset(r.base, r.offset)}
	var parts []*ir.Value
	filled := int64(0)
	for _, value := range r.values {
		value = value.Resolve()
		if value.Type.Size() > t.Size() {
			args = append(args, extract(b, value, 0, t), extract(b, value, t.Size(), t))
			continue
		}
		if parts, filled = append(parts, value), filled+value.Type.Size(); filled == t.Size() {
			args, parts, filled = append(args, repack(b, parts, t)), nil, 0
		}
	}
	if len(args) == 2 {
		b.Store(args[0], args[1])
	} else {
		b.Op(ir.OpStoreVector, args...)
	}
}

// repack is compose, but gives back the word itself if the parts are just those taken from one.
func repack(b *ir.Builder, parts []*ir.Value, t ir.Type) *ir.Value {
	var word *ir.Value
	shift := int64(0)
	for _, p := range parts {
		if p.Op != ir.OpTrunc {
			return compose(b, parts, t)
		}
		from, count, _ := constOperand(p.Args[0], ir.OpShrU)
		if count != shift || from.Type != t || word != nil && from != word {
			return compose(b, parts, t)
		}
		word, shift = from, shift+p.Type.Bits()
	}
	return word
}
