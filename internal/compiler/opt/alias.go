package opt

import "github.com/purecuda/purecuda/internal/compiler/ir"

// splitAddress returns p as a pointer and a constant offset from it.
func splitAddress(p *ir.Value) (base *ir.Value, offset int64) {
	for {
		x, c, ok := constOperand(p.Resolve(), ir.OpAddPtr)
		if !ok {
			return x, offset
		}
		p, offset = x, offset+c
	}
}

// object returns the pointer that p is an offset from. It sees through a phi that only advances.
func object(p *ir.Value) *ir.Value {
	for range 8 {
		p = stripOffsets(p)
		if p.Op != ir.OpPhi {
			break
		}
		var from *ir.Value
		for _, a := range p.Args {
			if a = stripOffsets(a); a != p && a != from {
				if from != nil {
					return commonObject(p)
				}
				from = a
			}
		}
		if from == nil {
			break
		}
		p = from
	}
	return p
}

// commonObject returns the one pointer that all paths through phis lead to, or else phi.
func commonObject(phi *ir.Value) *ir.Value {
	const maxPhis = 16
	var only *ir.Value
	seen := map[*ir.Value]bool{phi: true}
	for work := []*ir.Value{phi}; len(work) > 0; work = work[1:] {
		for _, a := range work[0].Args {
			switch a = stripOffsets(a); {
			case seen[a] || a == only:
			case a.Op == ir.OpPhi && len(seen) < maxPhis:
				seen[a], work = true, append(work, a)
			case only == nil:
				only = a
			default:
				return phi
			}
		}
	}
	if only == nil {
		return phi
	}
	return only
}

func stripOffsets(p *ir.Value) *ir.Value {
	for p = p.Resolve(); p.Op == ir.OpAddPtr || p.Op == ir.OpAligned; {
		p = p.Args[0].Resolve()
	}
	return p
}

func isArgument(p *ir.Value) bool { return p.Op == ir.OpParam && p.Block.Func.Kernel }

func isReadOnly(p *ir.Value) bool { return p.Op == ir.OpGlobal && !p.Global.Shared }

// isOwnObject reports whether p starts memory that no other such pointer, and no kernel's argument, reaches.
func isOwnObject(p *ir.Value) bool { return p.Op == ir.OpAlloca || p.Op == ir.OpGlobal }

// A location is the bytes that a load or a store touches.
type location struct {
	object, base *ir.Value
	offset, size int64
}

func locationOf(access *ir.Value) location {
	base, offset := splitAddress(access.Args[0])
	size := accessType(access).Size()
	if access.Op == ir.OpLoadVector {
		size = access.Aux * ir.Type(access.Off).Size()
	}
	return location{object(base), base, offset, size}
}

func accessType(access *ir.Value) ir.Type {
	if access.Op == ir.OpStore {
		return access.Args[1].Type
	}
	return access.Type
}

// overlaps reports whether a and b may share a byte. A kernel's arguments may overlap each other.
func (a location) overlaps(b location) bool {
	switch {
	case a.base == b.base:
		return a.offset < b.offset+b.size && b.offset < a.offset+a.size
	case a.base.Op == ir.OpAligned && b.base.Op == ir.OpAligned && a.base.Off != 0 && b.base.Off != 0 && a.base.Off != b.base.Off:
		return false
	}
	return objectsOverlap(a.object, b.object)
}

func objectsOverlap(a, b *ir.Value) bool {
	switch {
	case a == b:
		return true
	case a.Op == ir.OpGlobal && b.Op == ir.OpGlobal && a.Global.Size < 0 && b.Global.Size < 0:
		return true // both are the dynamic shared memory
	case isOwnObject(a):
		return !isOwnObject(b) && !isArgument(b)
	}
	return !isOwnObject(b) || !isArgument(a)
}

// mayChange reports whether the bytes at l may differ after v.
func mayChange(v *ir.Value, l location) bool {
	switch {
	case !v.Op.Writes() || isReadOnly(l.object):
		return false
	case v.Op == ir.OpStore:
		return locationOf(v).overlaps(l)
	case v.Op == ir.OpZero || v.Op == ir.OpMove || v.Op == ir.OpStoreVector:
		return objectsOverlap(object(v.Args[0]), l.object)
	}
	return true
}
