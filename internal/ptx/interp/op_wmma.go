package interp

import (
	"slices"

	"github.com/purecuda/purecuda/internal/ptx/syntax"
)

// PTX leaves the layout of a wmma fragment open. These are those of compute capability 9.0,
// so that code which looks inside one gets what it would there.

const wideShapes = "m16n16k16 m8n32k16 m32n8k16 "

// The shapes in which each type can be a factor, or a sum.
var (
	wmmaFactorShapes = map[string]string{
		"f16": wideShapes, "bf16": wideShapes, "s8": wideShapes, "u8": wideShapes,
		"tf32": "m16n16k8", "f64": "m8n8k4", "s4": "m8n8k32", "u4": "m8n8k32", "b1": "m8n8k128",
	}
	wmmaSumShapes = map[string]string{"f16": wideShapes, "f32": wideShapes + "m16n16k8", "s32": wideShapes + "m8n8k32 m8n8k128", "f64": "m8n8k4"}
)

// wmmaFactor returns the layout of A or B, and its number of registers: always 8 for f16, which repeat if fewer would do.
func wmmaFactor(s shape, matrix string, t *element) (f *fragment, registers int) {
	switch {
	case matrix == "a":
		f = fragmentOf(factorIn16, t.bits, s.m, s.k/t.packed)
	case s.m == 8: // the hardware computes the transposed product
		f = fragmentOf(factorIn16, t.bits, s.n, s.k/t.packed)
	default:
		f = fragmentOf(factorIn8, t.bits, s.n, s.k/t.packed)
	}
	if t.name == "f16" {
		return f, 8
	}
	return f, f.registers
}

func wmmaSum(s shape, t *element) *fragment {
	if s.m < s.n {
		return fragmentOf(sumTransposed, t.bits, s.m, s.n)
	}
	return fragmentOf(sumIn16, t.bits, s.m, s.n)
}

func decodeWmma(d *decoder) action {
	return d.wholeWarp(func() action {
		switch d.choice("load store mma") {
		case "load":
			return d.wmmaMove(reads, d.choice("a b c"))
		case "store":
			return d.wmmaMove(writes, d.choice("d"))
		}
		return d.wmmaProduct()
	})
}

func (d *decoder) wmmaProduct() action {
	layouts := d.choice("row col") + " " + d.choice("row col") // they matter only to the loads
	types := d.elementTypes()
	if len(types) == 2 {
		types = slices.Insert(types, 1, elements["f16"], elements["f16"])
	}
	p := d.product(types, wmmaFactorShapes)
	if p == nil {
		return nil
	}
	if types[1] != types[2] || types[1].isSubByte() && layouts != "row col" {
		return d.unsupported("")
	}
	p.d, p.c = wmmaSum(p.shape, types[0]), wmmaSum(p.shape, types[3])
	var inA, inB int
	p.a, inA = wmmaFactor(p.shape, "a", types[1])
	p.b, inB = wmmaFactor(p.shape, "b", types[2])
	if types[1].name == "tf32" {
		p.terms = 4 // a GPU takes two steps
	}
	p.bind(d, d.operands(4, 4), inA, inB)
	return p.run
}

func (d *decoder) wmmaMove(kind accessKind, matrix string) action {
	byColumn, types, shapes := d.choice("row col") == "col", d.elementTypes(), wmmaSumShapes
	isFactor := among(matrix, "a b")
	if isFactor {
		shapes = wmmaFactorShapes
	}
	if len(types) != 1 || shapes[types[0].name] == "" {
		return d.unsupported("")
	}
	t, s := types[0], d.shape(shapes[types[0].name])
	mv := matrixMove{transposed: byColumn != (matrix == "b")}
	if isFactor {
		mv.fragment, mv.registers = wmmaFactor(s, matrix, t)
	} else {
		mv.fragment = wmmaSum(s, t)
		mv.registers = mv.fragment.registers
	}
	if t.isSubByte() && mv.transposed {
		return d.unsupported("")
	}
	all := d.operands(2, 3)
	registers, address := all[0], all[1]
	if kind == writes {
		registers, address = address, registers
	}
	var a *access
	d.step(func() action {
		a = d.matrixAddress(address, "global shared shared::cta")
		return mv.wmmaAddresses(d, a, t.bits/t.packed, all[2:])
	})
	return mv.decode(d, kind, a.space, registers)
}

// wmmaAddresses binds the stride, if there is one, and returns the step that finds each lane's first chunk.
func (mv matrixMove) wmmaAddresses(d *decoder, a *access, elementBits int, stride []syntax.Operand) action {
	rows, rowBytes, chunkBytes := mv.shape()
	if len(stride) > 0 {
		d.read(stride[0], u32)
	} else {
		d.in.args = append(d.in.args, d.constant(uint64(8*rowBytes/elementBits)))
	}
	return func(w *warp, in *instr, m mask) {
		w.needAllLanes(in, m)
		base, strides := a.addressOf(w, in, 0), w.arg(in, 2)
		if odd := allLanes &^ strides.equal(strides[0], u32.ones, w.arg(in, 1).equal(w.arg(in, 1)[0], a.wrap, m)); odd != 0 {
			w.fail(IllegalInstruction, in, odd.first(), "%s needs the same address and stride in every lane, but those of lanes 0 and %d differ",
				mnemonic(in.text), odd.first())
		}
		strideBits := int64(int32(strides[0])) * int64(elementBits)
		if strideBits%int64(8*chunkBytes) != 0 {
			w.fail(Misaligned, in, 0, "%s has a stride of %d elements, which is not a multiple of %d bytes", mnemonic(in.text), int32(strides[0]), chunkBytes)
		}
		for lane := range warpSize {
			w.arg(in, 0)[lane] = base + uint64(int64(lane%rows)*strideBits/8) + uint64(lane/rows*chunkBytes)
		}
	}
}
