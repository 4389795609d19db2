package interp

import (
	"fmt"
	"math"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// space is a state space. Constant memory is global memory that is read-only.
type space uint8

const (
	globalSpace space = iota
	sharedSpace
	localSpace
	paramSpace
	genericSpace
)

// A generic address has its space in the top bits. Global and parameter addresses
// are the same as their generic ones.
const (
	windowShift      = 57
	paramWindow      = uint64(paramSpace) << windowShift
	functionWindow   = uint64(genericSpace) << windowShift
	workspaceAddress = 1 << 56

	// Shared variables lie far apart, so that running off one never reaches another.
	sharedSpacing   = 1 << 20
	localStart      = 1 << 20
	functionSpacing = 16

	maxAccessBytes = 32
)

func (s space) window() uint64 {
	if s == sharedSpace || s == localSpace {
		return uint64(s) << windowShift
	}
	return 0
}

// spaceOf returns the space of a generic address. An invalid one counts as global.
func spaceOf(addr uint64) space {
	if s := addr >> windowShift; s < uint64(genericSpace) {
		return space(s)
	}
	return globalSpace
}

func functionAddress(index int) uint64 { return functionWindow + uint64(index)*functionSpacing }

var spaces = map[string]space{
	"": genericSpace, "global": globalSpace, "const": globalSpace, "local": localSpace,
	"shared": sharedSpace, "shared::cta": sharedSpace, "shared::cluster": sharedSpace,
	"param": paramSpace, "param::entry": paramSpace, "param::func": paramSpace,
}

const (
	sharedSpaces = "shared shared::cta shared::cluster "
	allSpaces    = sharedSpaces + "global const local param param::entry param::func"
)

type accessKind uint8

const (
	reads accessKind = iota
	writes
	updates
)

func (k accessKind) String() string { return [...]string{"read", "write", "atomic update"}[k] }

// access describes how an instruction uses one address operand.
type access struct {
	space  space
	kind   accessKind
	size   uint64
	strong bool // volatile or atomic, so it does not race with another strong access
	// release orders the thread's earlier accesses before this one.
	release bool

	arg  int // the register or constant that plus is added to
	plus symbolic
	wrap uint64 // the bits of the sum that count
}

// address completes a from an operand such as [%rd1+8].
func (d *decoder) address(o syntax.Operand, a access) *access {
	if o.Kind == syntax.Address && len(o.Elements) == 1 && o.Selector == "" {
		o = o.Elements[0]
	} else if o.Index == nil {
		d.malformed("%s needs an address in brackets", mnemonic(d.in.text))
	}
	a.arg, a.plus, a.wrap = len(d.in.args), symbolic{offset: o.Value.Bits}, math.MaxUint64
	base := d.constant(0)
	if s := d.lookup(o.Name); s.isRegister() {
		o.Value.Bits = 0
		base = operand{slot: d.register(o, u32)}
		if syntax.TypeSize(s.decl.Type) < 8 {
			a.wrap = math.MaxUint32
		}
	} else if o.Kind != syntax.Immediate {
		a.plus = d.symbolAddress(o)
		if a.space != genericSpace && a.space != a.plus.space && (a.space != paramSpace || !a.plus.inFrame) {
			d.malformed("%s is not in the space that %s names", o.Name, mnemonic(d.in.text))
		}
		a.space = a.plus.space
	}
	if a.space == sharedSpace || a.space == localSpace {
		a.wrap = math.MaxUint32
	}
	if a.space == sharedSpace || a.space == genericSpace {
		d.in.id, d.cellSize = 1, min(d.cellSize, int(a.size))
	}
	d.in.args = append(d.in.args, base)
	return &a
}

// span is the variable, stack or allocation that holds an address.
type span struct {
	space  space
	base   uint64 // its address
	size   uint64
	data   []byte
	start  uint64  // its offset in data
	region *region // for global memory
}

// place is where an access goes, for lanes that all fall in one span.
type place struct {
	span
	lanes   mask
	dense   bool // all lanes, one after another
	offsets vec  // in data
}

// locate checks the access of m's first lane, and finds the offsets of all lanes
// that fall in the same span. The result is valid until the next call.
func (w *warp) locate(in *instr, a *access, m mask) *place {
	p, addrs, plus := &w.block.place, w.arg(in, a.arg), a.plus.in(w.frame)
	addr := (addrs[m.first()] + plus) & a.wrap
	w.findSpan(&p.span, in, a, m.first(), addr)

	size, wrap, start := a.size, a.wrap, p.start
	first, last := addr-p.base, p.size-size
	plus -= p.base
	p.lanes, p.dense = 0, false
	if m == allLanes {
		var highest, gaps uint64
		expected := first
		for i, addr := range addrs {
			offset := (addr + plus) & wrap
			p.offsets[i] = start + offset
			highest, gaps = max(highest, offset), gaps|(offset^expected)
			expected += size
		}
		if highest <= last && gaps&(size-1) == 0 {
			p.lanes, p.dense, m = m, gaps == 0, 0
		}
	}
	for ; m != 0; m = m.rest() {
		i := m.first()
		if offset := (addrs[i] + plus) & wrap; offset <= last && (offset^first)&(size-1) == 0 {
			p.offsets[i] = start + offset
			p.lanes |= laneMask(i)
		}
	}
	if p.space == localSpace {
		for i := range p.offsets {
			p.offsets[i] += uint64(i * w.stack.stride)
		}
	} else if p.region != nil && p.region.recorded {
		p.record(a.kind, size)
	}
	return p
}

func (p *place) record(kind accessKind, size uint64) {
	if p.dense {
		p.region.record(kind, p.offsets[0], p.offsets[0]+warpSize*size)
		return
	}
	start := p.offsets[p.lanes.first()]
	end := start + size
	for m := p.lanes.rest(); m != 0; m = m.rest() {
		offset := p.offsets[m.first()]
		if offset < start || offset > end {
			p.region.record(kind, start, end)
			start, end = offset, offset
		}
		end = max(end, offset+size)
	}
	p.region.record(kind, start, end)
}

// key identifies the memory of one lane, whatever kind of address led to it.
func (p *place) key(lane int) uint64 {
	if p.space == globalSpace {
		return p.base + p.offsets[lane]
	}
	return uint64(p.space)<<windowShift + p.offsets[lane]
}

// findSpan sets s to the span that holds one lane's access, or fails if that is illegal.
func (w *warp) findSpan(s *span, in *instr, a *access, lane int, addr uint64) {
	b, space, window := w.block, a.space, uint64(0)
	if space == genericSpace {
		space = spaceOf(addr)
		window = space.window()
	} else if space == paramSpace && spaceOf(addr) != paramSpace {
		space = localSpace // a device function's parameters are on the stack
	}
	var err error
	readOnly := false
	switch *s = (span{space: space}); space {
	case sharedSpace:
		if v, index := b.sharedVariable(addr - window); index >= 0 {
			s.base, s.size, s.data, s.start = window+uint64(index+1)*sharedSpacing, uint64(v.size), b.shared, uint64(v.start)
		}
	case localSpace:
		s.base, s.size, s.data = window+localStart, uint64(w.frame.top), w.stack.data
	case paramSpace:
		s.base, s.size, s.data, readOnly = paramWindow, uint64(len(b.launch.Params)), b.launch.Params, true
	default:
		if s.region, err = b.worker.memory.find(b.launch, addr); err == nil {
			s.base, s.size, s.data, readOnly = s.region.Base, uint64(len(s.region.Data)), s.region.Data, s.region.ReadOnly
		}
	}
	inside := addr-s.base < s.size && a.size <= s.size-(addr-s.base)
	if !inside || addr&(a.size-1) != 0 || readOnly && a.kind != reads {
		panic(w.accessFault(s, in, a, lane, addr, err))
	}
}

func (w *warp) accessFault(s *span, in *instr, a *access, lane int, addr uint64, cause error) *Fault {
	offset, name := addr-s.base, "the kernel's parameters"
	at := fmt.Sprintf("%#x", addr)
	switch {
	case s.region != nil:
		name = s.region.Name
	case s.space == localSpace:
		name = "the thread's local memory"
	case s.space == sharedSpace && s.base == 0:
		name = "shared memory, in no variable"
	case s.space == sharedSpace:
		v, _ := w.block.sharedVariable(uint64(uint32(s.base)))
		name, at = v.name, "shared address "+at
	}
	kind, why := IllegalAddress, fmt.Sprintf("offset %d is outside the %d bytes of %s", int64(offset), s.size, name)
	switch {
	case cause != nil:
		why = cause.Error()
	case offset >= s.size:
	case addr&(a.size-1) != 0:
		kind, why = Misaligned, fmt.Sprintf("offset %d of %s is not aligned to %d bytes", offset, name, a.size)
	case a.size > s.size-offset:
		why = fmt.Sprintf("from offset %d it runs past the %d bytes of %s", offset, s.size, name)
	default:
		why = "it is read-only memory, in " + name
	}
	f := w.newFault(kind, in, lane, "%v of %d bytes at %s: %s", a.kind, a.size, at, why)
	if f.Addr, f.Err = addr, cause; s.space == sharedSpace {
		f.Addr = offset
	}
	return f
}

// loadScalar reads from a generic address on behalf of one lane.
func (w *warp) loadScalar(in *instr, lane int, addr uint64, size int) uint64 {
	var s span
	w.findSpan(&s, in, &access{space: genericSpace, size: uint64(size)}, lane, addr)
	offset := s.start + addr - s.base
	if s.space == localSpace {
		offset += uint64(lane * w.stack.stride)
	} else if s.region != nil && s.region.recorded {
		s.region.record(reads, offset, offset+uint64(size))
	}
	return peek(s.data, offset, size)
}
