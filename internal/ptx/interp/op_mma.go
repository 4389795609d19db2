package interp

import (
	"fmt"
	"sync"

	"github.com/purecuda/purecuda/internal/ptx/interp/ieee"
	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// element is the type of a matrix's elements.
type element struct {
	name   string
	bits   int
	packed int // single bits are handled 32 at a time, as one element
	format ieee.Format
	integer
	sums string // the types that its products can be added to
}

var elements = func() map[string]*element {
	all := map[string]*element{}
	for _, t := range []element{
		{name: "f16", bits: 16, sums: "f16 f32"}, {name: "bf16", bits: 16, sums: "f32"}, {name: "tf32", bits: 32, sums: "f32"},
		{name: "e4m3", bits: 8, sums: "f32"}, {name: "e5m2", bits: 8, sums: "f32"},
		{name: "f64", bits: 64, sums: "f64"}, {name: "f32", bits: 32}, {name: "s32", bits: 32},
		{name: "s8", bits: 8, sums: "s32"}, {name: "u8", bits: 8, sums: "s32"},
		{name: "s4", bits: 4, sums: "s32"}, {name: "u4", bits: 4, sums: "s32"}, {name: "b1", bits: 32, packed: 32, sums: "s32"},
	} {
		if t.format, t.ones, t.packed = floatFormats[t.name], 1<<t.bits-1, max(t.packed, 1); t.name[0] == 's' {
			t.sign = 1 << (t.bits - 1)
		}
		all[t.name] = &t
	}
	return all
}()

func (t *element) isSubByte() bool { return t.bits/t.packed < 8 }

// elementTypes takes all the types in the instruction's name, in order.
func (d *decoder) elementTypes() (types []*element) {
	for _, modifier := range d.in.text.Modifiers {
		if t := elements[modifier]; t != nil {
			d.flag(modifier)
			types = append(types, t)
		}
	}
	return types
}

// shape says that A is m × k, B is k × n, and C and D are m × n.
type shape struct{ m, n, k int }

func (d *decoder) shape(names string) (s shape) {
	_, _ = fmt.Sscanf(d.choice(names), "m%dn%dk%d", &s.m, &s.n, &s.k) // the names are ours
	return s
}

const byteShapes, nibbleShapes = "m8n8k16 m16n8k16 m16n8k32", "m8n8k32 m16n8k32 m16n8k64"

// The shapes in which each type can be a factor.
var (
	mmaShapes = map[string]string{
		"f16": "m8n8k4 m16n8k8 m16n8k16", "bf16": "m16n8k8 m16n8k16", "tf32": "m16n8k4 m16n8k8", "f64": "m8n8k4 m16n8k4 m16n8k8 m16n8k16",
		"s8": byteShapes, "u8": byteShapes, "s4": nibbleShapes, "u4": nibbleShapes, "b1": "m8n8k128 m16n8k128 m16n8k256",
		"e4m3": "m16n8k32", "e5m2": "m16n8k32",
	}
	sparseShapes = map[string]string{
		"f16": "m16n8k16 m16n8k32", "bf16": "m16n8k16 m16n8k32", "tf32": "m16n8k8 m16n8k16", "s8": "m16n8k32 m16n8k64", "u8": "m16n8k32 m16n8k64",
	}
)

// product is D = A B + C. Its arguments are the registers of D, A, B and C, and for a sparse A its metadata.
type product struct {
	shape
	d, a, b, c          *fragment
	atA, atB, atC       int // the first argument of each
	typeD, typeA, typeB *element
	typeC               *element

	terms     int // how many products the hardware adds at once
	rounding  ieee.Rounding
	saturates bool
	xor       bool
	sparsity  *sparsity
	multiply  func(p *product, x *operands)
}

// operands holds a product's matrices, line by line. D takes the place of C.
type operands struct {
	a, b, c []uint64
	// columns has, for each element of a sparse A, its place in the full row.
	columns []uint8

	storage       [3][1024]uint64
	columnStorage [1024]uint8
	factors       [2]factors
}

var idleOperands = sync.Pool{New: func() any { return new(operands) }}

// product takes the modifiers that mma and wmma.mma share. The types are those of D, A, B and C.
func (d *decoder) product(types []*element, shapes map[string]string) *product {
	if len(types) != 4 || shapes[types[1].name] == "" || shapes[types[1].name] != shapes[types[2].name] || types[1].sums != types[2].sums ||
		!among(types[0].name, types[1].sums) || !among(types[3].name, types[1].sums) {
		d.unsupported("")
		return nil
	}
	p := &product{shape: d.shape(shapes[types[1].name]), typeD: types[0], typeA: types[1], typeB: types[2], typeC: types[3]}
	switch p.terms = p.k; {
	case p.typeA.name == "b1":
		p.xor, p.multiply = d.choice("xor and") == "xor", (*product).countBits
		d.choice("popc")
	case p.typeD.name == "s32":
		p.saturates, p.multiply = d.flag("satfinite"), (*product).multiplyIntegers
	case p.typeD.name == "f64":
		p.rounding, p.multiply = roundings[d.option(floatRoundings)], (*product).multiplyDoubles
	case p.typeA.bits == 8:
		p.multiply = (*product).multiplyFP8
	case p.typeC != p.typeD:
		p.multiply = (*product).multiplyMixed
	default:
		p.multiply = (*product).multiplyFloats
	}
	return p
}

// bind takes the operands D, A, B and C, of which A and B have the given numbers of registers.
func (p *product) bind(d *decoder, all []syntax.Operand, inA, inB int) {
	d.writeAll(all[0], p.d.registerType(), p.d.registers)
	p.atA, d.in.spread = len(d.in.args), p.spread
	d.readAll(all[1], p.a.registerType(), inA)
	p.atB = len(d.in.args)
	d.readAll(all[2], p.b.registerType(), inB)
	p.atC = len(d.in.args)
	for _, o := range d.elements(all[3], p.c.registers) {
		if p.typeC.name == "f32" || p.typeC.name == "f64" { // so that a constant is read as a number
			d.read(o, dtypes[p.typeC.name])
		} else {
			d.read(o, b32)
		}
	}
}

func decodeMma(d *decoder) action {
	return d.wholeWarp(func() action {
		ordered := d.flag("sp::ordered_metadata")
		sparse, shapes := ordered || d.flag("sp"), mmaShapes
		if sparse {
			shapes = sparseShapes
		}
		layoutA, layoutB := d.choice("row col"), d.choice("row col")
		p := d.product(d.elementTypes(), shapes)
		switch {
		case p == nil:
			return nil
		case p.typeA.name == "f16" && p.k == 4:
			p.layOutQuads(layoutA == "row", layoutB == "col")
		case layoutA != "row" || layoutB != "col" || p.typeC != p.typeD:
			return d.unsupported("")
		default:
			length := p.k / p.typeA.packed
			p.a, p.b = fragmentOf(factorIn16, p.typeA.bits, p.m, length>>boolBit(sparse)), fragmentOf(factorIn8, p.typeB.bits, p.n, length)
			p.c = fragmentOf(sumIn16, p.typeC.bits, p.m, p.n)
			p.d = p.c
		}
		n := 4 + 2*int(boolBit(sparse))
		all := d.operands(n, n)
		if p.bind(d, all, p.a.registers, p.b.registers); sparse {
			p.sparsity = d.sparsity(p, all[4], all[5], ordered)
		}
		return p.run
	})
}

func (p *product) layOutQuads(wholeRowsOfA, wholeColumnsOfB bool) {
	factor := map[bool]arrangement{true: quadsByLine, false: quadsAcross}
	sum := map[int]arrangement{16: quadsByLine, 32: quadsOfPairs}
	p.a, p.b = fragmentOf(factor[wholeRowsOfA], 16, 4*p.m, p.k), fragmentOf(factor[wholeColumnsOfB], 16, 4*p.n, p.k)
	p.c, p.d = fragmentOf(sum[p.typeC.bits], p.typeC.bits, 4*p.m, p.n), fragmentOf(sum[p.typeD.bits], p.typeD.bits, 4*p.m, p.n)
	p.multiply = (*product).multiplyQuads
}

// unpack gathers A, B and C from an instruction's arguments.
func (p *product) unpack(x *operands, args registerFile) {
	x.a, x.b, x.c = x.storage[0][:len(p.a.index)], x.storage[1][:len(p.b.index)], x.storage[2][:len(p.c.index)]
	p.a.unpack(x.a, func(i int) *vec { return args(p.atA + i) })
	p.b.unpack(x.b, func(i int) *vec { return args(p.atB + i) })
	p.c.unpack(x.c, func(i int) *vec { return args(p.atC + i) })
}

// starts returns where in A and in B the lines begin that element i of D is the product of.
func (p *product) starts(i int) (a, b int) {
	row := i / p.n
	return row * p.a.length, (row/p.m*p.n + i%p.n) * p.b.length
}

func (p *product) run(w *warp, in *instr, m mask) {
	w.needAllLanes(in, m)
	x := idleOperands.Get().(*operands)
	defer idleOperands.Put(x)
	p.unpack(x, w.argsFrom(in, 0))
	if x.columns = denseColumns[:p.a.length]; p.sparsity != nil {
		p.sparsity.findColumns(w, in, x)
	}
	p.multiply(p, x)
	p.d.pack(w.argsFrom(in, 0), x.c)
}
