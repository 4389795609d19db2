package codegen

import (
	"fmt"
	"strings"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

func (e *function) memory(v *ir.Value) {
	switch v.Op {
	case ir.OpAlloca:
		e.set(v, "mov.u64", e.local(v.Aux, v.Off))
	case ir.OpAddPtr:
		if !fitsAccess(v) || e.accesses[v.ID] < e.uses[v.ID] {
			e.set(v, fmt.Sprint("add.s", width(v)), e.operands(v.Args)...)
		}
	case ir.OpNonNil:
		e.set(v, "setp.ne.u64", e.operand(v.Args[0]), 0)
	case ir.OpLoad:
		r, guard := e.loadTarget(v.Type, v.Space), ""
		if len(v.Args) > 1 {
			// Without a value on the other path, the register would count as live from the start.
			e.emit("mov.b%d %s, 0", max(v.Type.Bits(), 32), r)
			guard = "@" + e.register(v.Args[1]) + " "
		}
		e.emit("%sld%s.%s %s, %s", guard, qualifiers(v), memoryType(v.Type), r, e.address(v.Args[0]))
		e.names[v] = e.loaded(v.Type, r)
	case ir.OpStore:
		guard := ""
		if len(v.Args) > 2 {
			guard = "@" + e.register(v.Args[2]) + " "
		}
		e.emit("%sst%s.%s %s, %s", guard, qualifiers(v), memoryType(v.Args[1].Type), e.address(v.Args[0]), e.stored(v.Args[1]))
	case ir.OpLoadVector:
		e.loadVector(v, qualifiers(v))
	case ir.OpStoreVector:
		e.storeVector(v, qualifiers(v))
	case ir.OpPrefetch:
		if v.Args[0].Space == ir.GlobalSpace {
			e.emit("prefetch.global.L2 %s", e.address(v.Args[0]))
		}
	}
}

func (e *function) loadVector(v *ir.Value, qualifiers string) {
	t := ir.Type(v.Off)
	for range v.Aux {
		e.results[v] = append(e.results[v], e.temp(classOf(t, ir.Generic)))
	}
	e.emit("ld%s.v%d.%s {%s}, %s", qualifiers, v.Aux, memoryType(t), strings.Join(e.results[v], ", "), e.address(v.Args[0]))
}

func (e *function) storeVector(v *ir.Value, qualifiers string) {
	var parts []string
	for _, x := range v.Args[1:] {
		parts = append(parts, e.register(x))
	}
	e.emit("st%s.v%d.%s %s, {%s}", qualifiers, len(parts), memoryType(v.Args[1].Type), e.address(v.Args[0]), strings.Join(parts, ", "))
}

// local declares local memory and returns its name.
func (e *function) local(size, align int64) string {
	name := fmt.Sprint("$local", len(e.locals))
	if size >= ir.VariableAlign {
		align = max(align, ir.VariableAlign)
	}
	e.locals = append(e.locals, fmt.Sprintf(".local .align %d .b8 %s[%d];", max(align, 1), name, max(size, 1)))
	return name
}

// fitsAccess reports whether p is a pointer plus an offset that a load or a store can hold.
func fitsAccess(p *ir.Value) bool {
	const maxOffset = 1 << 23
	return p.Op == ir.OpAddPtr && p.Args[1].IsConst() && -maxOffset < p.Args[1].Aux && p.Args[1].Aux < maxOffset
}

// address returns p as the operand of an access.
func (e *function) address(p *ir.Value) string {
	if fitsAccess(p) {
		return fmt.Sprintf("[%s+%d]", e.register(p.Args[0]), p.Args[1].Aux)
	}
	return "[" + e.register(p) + "]"
}

func spaceOf(p *ir.Value) string {
	if p.Space == ir.Generic {
		return ""
	}
	return "." + p.Space.String()
}

// qualifiers returns the space of a load or a store, and its cache operator, which only global memory has.
// The program's own tables, which nothing writes, are read through the non-coherent cache.
func qualifiers(access *ir.Value) string {
	p := access.Args[0]
	base := p
	for base.Op == ir.OpAddPtr {
		base = base.Args[0]
	}
	switch {
	case p.Space != ir.GlobalSpace:
	case base.Op == ir.OpGlobal && access.Op.Reads():
		return ".global." + ir.CacheReadOnly
	case access.Text != "":
		return ".global." + access.Text
	}
	return spaceOf(p)
}

var atomicOps = map[ir.Op]string{
	ir.OpAtomicSwap: "exch.b", ir.OpAtomicCAS: "cas.b", ir.OpAtomicAdd: "add.u",
	ir.OpAtomicAnd: "and.b", ir.OpAtomicOr: "or.b", ir.OpAtomicXor: "xor.b",
	ir.OpAtomicMinS: "min.s", ir.OpAtomicMinU: "min.u", ir.OpAtomicMaxS: "max.s", ir.OpAtomicMaxU: "max.u",
}

// atomic writes an atomic access. The hardware has none for local memory, which needs none.
func (e *function) atomic(v *ir.Value) {
	p := v.Args[0]
	space, address, volatile := spaceOf(p), e.address(p), ".volatile"
	if p.Space == ir.LocalSpace {
		volatile = ""
	}
	switch v.Op {
	case ir.OpAtomicLoad:
		e.set(v, "ld"+volatile+space+"."+memoryType(v.Type), address)
		return
	case ir.OpAtomicStore:
		e.emit("st%s%s.%s %s, %s", volatile, space, memoryType(v.Args[1].Type), address, e.register(v.Args[1]))
		return
	case ir.OpAtomicLoadVector:
		e.loadVector(v, volatile+space)
		return
	case ir.OpAtomicStoreVector:
		e.storeVector(v, volatile+space)
		return
	}
	opcode := fmt.Sprint(atomicOps[v.Op], v.Type.Bits())
	if v.Type.IsFloat() {
		opcode = "add." + v.Type.String()
	}
	old, operands := e.define(v), e.register(v.Args[1])
	if v.Op == ir.OpAtomicCAS {
		operands += ", " + e.register(v.Args[2])
	}
	switch p.Space {
	case ir.LocalSpace:
		e.update(v, "", opcode, address)
	case ir.Generic:
		isLocal := e.compute(pred, "isspacep.local", e.register(p))
		e.emit("@!%s atom.%s %s, %s, %s", isLocal, opcode, old, address, operands)
		e.update(v, "@"+isLocal+" ", opcode, address)
	default:
		e.emit("atom%s.%s %s, %s, %s", space, opcode, old, address, operands)
	}
}

// update does the work of an atomic with a load and a store.
func (e *function) update(v *ir.Value, guard, opcode, address string) {
	old, class, suffix := e.names[v], classOf(v.Type, ir.Generic), spaceOf(v.Args[0])+"."+memoryType(v.Type)
	e.emit("%sld%s %s, %s", guard, suffix, old, address)
	next := e.register(v.Args[1])
	switch {
	case v.Op == ir.OpAtomicCAS:
		next = e.compute(class, "selp."+class.String(), e.operand(v.Args[2]), old, e.compute(pred, "setp.eq."+class.String(), old, next))
	case v.Type.IsFloat():
		next = e.compute(class, "add.rn."+class.String(), old, next)
	case v.Op != ir.OpAtomicSwap:
		next = e.compute(class, opcode, old, next)
	}
	e.emit("%sst%s %s, %s", guard, suffix, address, next)
}
