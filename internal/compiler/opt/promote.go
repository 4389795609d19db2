package opt

// The pass "promote" keeps variables and arrays in registers. It takes an
// alloca whose address is only loaded from and stored to, at constant offsets
// inside it. Nothing else can then reach that memory. It is cut into pieces at
// the edges of all accesses, and each piece becomes an SSA variable. An access
// of several pieces joins or splits them, little-endian.

import (
	"slices"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A piece is part of an alloca that no access covers only some of.
type piece struct {
	offset int64
	*variable
}

func promote(f *ir.Func) bool {
	pieces := map[*ir.Value][]piece{}
	for alloca, accesses := range promotable(f) {
		pieces[alloca] = cut(alloca, accesses)
	}
	if len(pieces) == 0 {
		return false
	}
	// A read before any store of its block is a placeholder, until all stores are known.
	type read struct {
		placeholder *ir.Value
		block       *ir.Block
		from        *variable
	}
	var reads []read
	changed := rewrite(f, func(b *ir.Builder, v *ir.Value) *ir.Value {
		if v.Op != ir.OpLoad && v.Op != ir.OpStore {
			return nil
		}
		base, offset := splitAddress(v.Args[0])
		covered := piecesAt(pieces[base], offset, accessType(v).Size())
		if len(covered) == 0 {
			return nil
		}
		if v.Op == ir.OpStore {
			for _, p := range covered {
				p.atEnd[b.Block] = extract(b, v.Args[1], p.offset-offset, p.typ)
			}
			return dropped
		}
		parts := make([]*ir.Value, len(covered))
		for i, p := range covered {
			if p.atEnd[b.Block] == nil {
				p.atEnd[b.Block] = f.NewValue(ir.OpInvalid, p.typ)
				reads = append(reads, read{p.atEnd[b.Block], b.Block, p.variable})
			}
			parts[i] = p.atEnd[b.Block]
		}
		return compose(b, parts, v.Type)
	})
	for _, r := range reads {
		r.placeholder.ReplaceWith(r.from.entering(r.block))
	}
	return changed
}

// promotable returns the accesses of each alloca that can be promoted.
func promotable(f *ir.Func) map[*ir.Value][]*ir.Value {
	accesses := map[*ir.Value][]*ir.Value{}
	for _, v := range f.Entry().Values {
		if v.Op == ir.OpAlloca && v.Aux <= maxPromoted {
			accesses[v] = nil
		}
	}
	for v := range f.Values() {
		if len(accesses) == 0 {
			break
		}
		for i, a := range v.Args {
			if a.Type != ir.Ptr {
				continue
			}
			base, offset := splitAddress(a)
			if _, ok := accesses[base]; !ok || v.Op == ir.OpAddPtr && v.Args[1].IsConst() {
				continue
			}
			isAccess := i == 0 && (v.Op == ir.OpLoad || v.Op == ir.OpStore)
			if isAccess && offset >= 0 && offset <= base.Aux-accessType(v).Size() {
				accesses[base] = append(accesses[base], v)
			} else {
				delete(accesses, base)
			}
		}
	}
	return accesses
}

// cut returns an alloca's pieces in order. One has the type that it is accessed as,
// so that floats and pointers do not pass through phis as integers.
func cut(alloca *ir.Value, accesses []*ir.Value) []piece {
	edge, used := make([]bool, alloca.Aux+1), make([]bool, alloca.Aux)
	types := map[[2]int64]ir.Type{}
	rawBytes := make([]bool, alloca.Aux) // may hold more than a Bool can
	for _, v := range accesses {
		_, offset := splitAddress(v.Args[0])
		t := accessType(v)
		edge[offset], edge[offset+t.Size()] = true, true
		for i := range t.Size() {
			used[offset+i] = true
			rawBytes[offset+i] = rawBytes[offset+i] || t != ir.Bool && (v.Op == ir.OpLoad || !v.Args[1].Is(0))
		}
		if !t.IsInt() {
			types[[2]int64{offset, t.Size()}] = t
		}
	}
	var pieces []piece
	for offset := int64(0); offset < alloca.Aux; {
		n := int64(1)
		for n < 8 && offset+2*n <= alloca.Aux && !slices.Contains(edge[offset+1:offset+2*n], true) {
			n *= 2
		}
		if t, ok := types[[2]int64{offset, n}]; used[offset] {
			if !ok || t == ir.Bool && rawBytes[offset] {
				t = ir.Int(n)
			}
			pieces = append(pieces, piece{offset, newVariable(t)})
		}
		offset += n
	}
	return pieces
}

func piecesAt(pieces []piece, offset, size int64) []piece {
	find := func(offset int64) int {
		i, _ := slices.BinarySearchFunc(pieces, offset, func(p piece, offset int64) int { return int(p.offset - offset) })
		return i
	}
	return pieces[find(offset):find(offset+size)]
}

// reinterpret returns the bytes of x as a t of the same size.
func reinterpret(b *ir.Builder, x *ir.Value, t ir.Type) *ir.Value {
	switch {
	case x.Type == t:
		return x
	case x.Type == ir.Bool:
		return b.Emit(ir.OpZeroExt, t, x)
	case t == ir.Bool:
		return withConst(b, ir.OpNe, x, 0)
	}
	return b.Emit(ir.OpBitcast, t, x)
}

func asInteger(b *ir.Builder, x *ir.Value) *ir.Value { return reinterpret(b, x, ir.Int(x.Type.Size())) }

// extract returns the t that starts at a byte offset in x.
func extract(b *ir.Builder, x *ir.Value, offset int64, t ir.Type) *ir.Value {
	if x.Type.Size() > t.Size() {
		x = b.Resize(withConst(b, ir.OpShrU, asInteger(b, x), 8*offset), ir.Int(t.Size()), false)
	}
	return reinterpret(b, x, t)
}

// compose returns the t whose bytes are those of parts, one after another.
func compose(b *ir.Builder, parts []*ir.Value, t ir.Type) *ir.Value {
	if len(parts) == 1 {
		return reinterpret(b, parts[0], t)
	}
	whole, shift := b.Const(ir.Int(t.Size()), 0), int64(0)
	for _, p := range parts {
		whole = b.Op(ir.OpOr, whole, withConst(b, ir.OpShl, b.Resize(asInteger(b, p), whole.Type, false), shift))
		shift += p.Type.Bits()
	}
	return reinterpret(b, whole, t)
}
