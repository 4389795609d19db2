package conformance

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A fragment is the registers in which each lane of a warp holds its part of a matrix.
type fragment struct {
	typ       string
	registers int
}

var elementBits = map[string]int{
	"b1": 1, "s4": 4, "u4": 4, "s8": 8, "u8": 8, "e4m3": 8, "e5m2": 8, "b16": 16, "f16": 16, "bf16": 16, "f64": 64,
	"tf32": 32, "f32": 32, "s32": 32, "pairs": 4, "any pairs": 4, "singles": 4,
}

// spread is the fragment of a matrix of that many elements, with none held twice.
func spread(typ string, elements int) fragment {
	f := fragment{typ: typ}
	f.registers = elements * elementBits[typ] / f.registerBits() / 32
	return f
}

func (f fragment) registerBits() int { return max(32, elementBits[f.typ]) }
func (f fragment) laneBytes() int    { return f.registers * f.registerBits() / 8 }

// fill appends a warp's registers, with next giving each element.
func (f fragment) fill(data []byte, next func() uint64) []byte {
	bits := elementBits[f.typ]
	for range 32 * f.registers {
		var register uint64
		for at := 0; at < f.registerBits(); at += bits {
			register |= next() & (1<<bits - 1) << at
		}
		data = append(data, bytesOf(register)[:f.registerBits()/8]...)
	}
	return data
}

// A matrixForm is one instruction that a whole warp runs. In its text, A, B, C and E stand for the registers of its
// operands, and D for those of its result. It may use tileBytes of memory at global, generic or shared.
type matrixForm struct {
	text          string
	d, a, b, c, e fragment
	samples       []sample // a block runs each
	tile          string   // the type of the elements in memory
}

const tileBytes = 2048

func matrixSuite(name, version string, forms []matrixForm) suite {
	s := suite{name: name}
	var ptx strings.Builder
	fmt.Fprintf(&ptx, ".version %s\n.target sm_90\n.address_size 64\n", version)
	for i, f := range forms {
		kernel, body := fmt.Sprintf("form%d", i), f.body()
		fmt.Fprintf(&ptx, ".visible .entry %s(.param .u64 A, .param .u64 B, .param .u64 C, .param .u64 E, .param .u64 D, .param .u64 tiles)\n{\n%s}\n", kernel, body)
		tr := f.trial(kernel)
		tr.name, tr.source = f.text, body
		s.trials = append(s.trials, tr)
	}
	s.ptx = ptx.String()
	return s
}

func (f matrixForm) trial(kernel string) trial {
	var args []any
	for i, operand := range []fragment{f.a, f.b, f.c, f.e} {
		var data []byte
		for j, s := range f.samples {
			r := seeded(uint64(4*j + i))
			data = operand.fill(data, s.elements(r, f, i))
		}
		args = append(args, memory{data: data, zeros: 8})
	}
	d, tiles := scratch(8), scratch(tileBytes*len(f.samples))
	switch {
	case f.d.registers == 0:
		tiles.result = true
	case f.tile != "":
		tiles = memory{data: numberedTiles(f.tile, len(f.samples))}
		fallthrough
	default:
		d = out(32 * f.d.laneBytes() * len(f.samples))
	}
	tr := launch(kernel, len(f.samples), 32, append(args, d, tiles)...)
	if k := kindOf(f.d.typ); k.bits != 0 && f.tile == "" {
		tr.result = k
	}
	return tr
}

// numberedTiles hold each element's index. A byte is too small for one, so it takes two tiles.
func numberedTiles(typ string, tiles int) (data []byte) {
	size := max(elementBits[typ]/8, 1)
	for tile := range tiles {
		for i := range tileBytes / size {
			data = append(data, bytesOf(uint64(i >> (8 * tile)))[:size]...)
		}
	}
	return data
}

const matrixPrologue = `.reg .b32 lane, thread, r<4>;
.reg .b64 at, global, generic, shared, offset;
mov.u32 lane, %tid.x;
mov.u32 r0, %ctaid.x;
mad.lo.u32 thread, r0, 32, lane;
ld.param.u64 generic, [tiles];
mad.wide.u32 generic, r0, 2048, generic;
cvta.to.global.u64 global, generic;
`

func (f matrixForm) body() string {
	var b strings.Builder
	b.WriteString(matrixPrologue)
	text := f.text
	move := func(name string, operand fragment, format string) {
		if operand.registers == 0 {
			return
		}
		fmt.Fprintf(&b, "ld.param.u64 at, [%s];\nmad.wide.u32 at, thread, %d, at;\n", name, operand.laneBytes())
		for i := range operand.registers {
			fmt.Fprintf(&b, format, operand.registerBits(), fmt.Sprint("v", name, i), i*operand.registerBits()/8)
		}
	}
	for i, operand := range []fragment{f.a, f.b, f.c, f.e, f.d} {
		if name := "ABCED"[i : i+1]; operand.registers > 0 {
			fmt.Fprintf(&b, ".reg .b%d v%s<%d>;\n", operand.registerBits(), name, operand.registers)
			text = strings.Replace(text, name, strings.Join(generate(operand.registers, func(j int) string { return fmt.Sprint("v", name, j) }), ", "), 1)
			if name != "D" {
				move(name, operand, "ld.b%d %s, [at+%d];\n")
			}
		}
	}
	copyTile := func(from, to string) {
		b.WriteString("bar.warp.sync -1;\nmul.wide.u32 offset, lane, 16;\n")
		for i := 0; i < tileBytes; i += 512 {
			fmt.Fprintf(&b, "add.u64 at, %s, offset;\nld.%[1]s.v4.b32 {r0, r1, r2, r3}, [at+%d];\n", from, i)
			fmt.Fprintf(&b, "add.u64 at, %s, offset;\nst.%[1]s.v4.b32 [at+%d], {r0, r1, r2, r3};\n", to, i)
		}
		b.WriteString("bar.warp.sync -1;\n")
	}
	shares := strings.Contains(text, "shared")
	if shares {
		fmt.Fprintf(&b, ".shared .align 128 .b8 cells[%d];\nmov.u64 shared, cells;\n", tileBytes)
		copyTile("global", "shared")
	}
	b.WriteString(strings.ReplaceAll(text, "; ", ";\n") + ";\n")
	if shares && f.d.registers == 0 {
		copyTile("shared", "global")
	}
	move("D", f.d, "st.b%d [at+%[3]d], %[2]s;\n")
	return b.String() + "ret;\n"
}

// A sample is a way to draw the elements of a form's operands: 0 is A, 1 is B, 2 is C and 3 is E.
type sample interface {
	elements(r *rand.Rand, f matrixForm, operand int) func() uint64
}
