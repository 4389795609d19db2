package randprog

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/purecuda/purecuda/internal/compiler/difftest/oracle"
)

type kind int

const (
	kindInt kind = iota
	kindFloat
	kindBool
	kindArray
	kindStruct
	kindSlice
	kindPointer
)

// A typ is a Go type. Two are identical if their names are.
type typ struct {
	name   string
	kind   kind
	bits   int // of a number
	signed bool
	elem   *typ
	len    int
	fields []*typ // named f0, f1 and so on
}

func integer(name string, bits int) *typ {
	return &typ{name: name, kind: kindInt, bits: bits, signed: name[0] == 'i'}
}

var (
	tInt, tInt8, tInt16, tInt32, tInt64 = integer("int", 64), integer("int8", 8), integer("int16", 16), integer("int32", 32), integer("int64", 64)
	tUint, tUint8, tUint16              = integer("uint", 64), integer("uint8", 8), integer("uint16", 16)
	tUint32, tUint64                    = integer("uint32", 32), integer("uint64", 64)
	tFloat32, tFloat64                  = &typ{name: "float32", kind: kindFloat, bits: 32}, &typ{name: "float64", kind: kindFloat, bits: 64}
	tBool                               = &typ{name: "bool", kind: kindBool}

	integers = []*typ{tInt, tInt8, tInt16, tInt32, tInt32, tInt64, tUint, tUint8, tUint16, tUint32, tUint32, tUint64}

	// records are the elements of device memory that are not numbers. Floats and integers do not mix in one, so that NaNs can be found.
	records = []*typ{
		{name: "rgba", kind: kindStruct, fields: []*typ{tUint8, tUint8, tUint8, tUint8}},
		{name: "vec3", kind: kindStruct, fields: []*typ{tInt32, tInt32, tInt32}},
		{name: "mixed", kind: kindStruct, fields: []*typ{tUint64, tUint32, tInt16, arrayOf(2, tUint8)}},
		arrayOf(3, tUint8), arrayOf(2, tUint16), arrayOf(2, tUint64), arrayOf(4, tUint32), arrayOf(4, tFloat32), arrayOf(2, tFloat64),
	}
)

func arrayOf(n int, elem *typ) *typ {
	return &typ{name: fmt.Sprintf("[%d]%s", n, elem.name), kind: kindArray, len: n, elem: elem}
}

func sliceOf(elem *typ) *typ { return &typ{name: "[]" + elem.name, kind: kindSlice, elem: elem} }

func pointerTo(elem *typ) *typ { return &typ{name: "*" + elem.name, kind: kindPointer, elem: elem} }

func (t *typ) isScalar() bool { return t.kind <= kindBool }

func (t *typ) isReference() bool { return t.kind >= kindSlice }

// parts returns the types that one index, selector or dereference of a t gives.
func (t *typ) parts() []*typ {
	if t.elem != nil {
		return []*typ{t.elem}
	}
	return t.fields
}

// holds reports whether t is part, or leads to one.
func (t *typ) holds(part *typ) bool {
	return t.name == part.name || slices.ContainsFunc(t.parts(), func(p *typ) bool { return p.holds(part) })
}

// first returns the type of the first number in a t. It is also the widest in a record.
func (t *typ) first() *typ {
	for !t.isScalar() {
		t = t.parts()[0]
	}
	return t
}

// numbersOf returns each number in the variable of that name and type.
func numbersOf(name string, t *typ) iter.Seq2[string, *typ] {
	return func(yield func(string, *typ) bool) {
		if t.isScalar() {
			yield(name, t)
		}
		for i := range max(t.len, len(t.fields)) {
			selector, part := fmt.Sprintf("[%d]", i), t.elem
			if t.kind == kindStruct {
				selector, part = fmt.Sprint(".f", i), t.fields[i]
			}
			for number, numberType := range numbersOf(name+selector, part) {
				if !yield(number, numberType) {
					return
				}
			}
		}
	}
}

// size returns the bytes of a number or a record.
func (t *typ) size() int {
	if t.kind == kindArray {
		return t.len * t.elem.size()
	}
	size := t.bits / 8
	for _, f := range t.fields {
		size += f.size()
	}
	return size
}

func (t *typ) unsigned() string { return "u" + strings.TrimPrefix(t.name, "u") }

// literal returns the low bits of x as an untyped constant that fits the integer type t.
func (t *typ) literal(x uint64) string {
	spare := 64 - t.bits
	if n := int64(x<<spare) >> spare; t.signed && n < 0 {
		return "(" + strconv.FormatInt(n, 10) + ")"
	}
	return strconv.FormatUint(x<<spare>>spare, 10)
}

// constant returns an untyped constant that fits the scalar type t.
func (g *generator) constant(t *typ) string {
	switch {
	case t.kind == kindBool:
		return oneOf(g, "true", "false")
	case t.kind == kindFloat:
		return oneOf(g, "0.0", "1.0", "(-1.0)", "2.0", "0.5", "0.1", "3.0", "(-0.25)", "1e10", "1e-30", "0x1p100", "0x1p-120", "16777217.0")
	case g.chance(45):
		return t.literal(uint64(g.IntN(12) - 2))
	case g.chance(40):
		return t.literal(g.nearEdge())
	case g.chance(30):
		return t.literal(1<<g.IntN(t.bits) - uint64(g.IntN(2)))
	}
	return t.literal(oracle.IntBits(g.Rand, t.bits/8))
}

func (g *generator) nearEdge() uint64 {
	return oneOf(g, g.edges...) + oneOf[uint64](g, 0, 0, 1, 1<<64-1, 1<<64-1, 1<<64-2)
}

// scalarType returns one of the few number types that this program prefers, so that its values often meet.
func (g *generator) scalarType() *typ { return oneOf(g, g.palette...) }

func (g *generator) intType() *typ {
	if t := g.scalarType(); t.kind == kindInt && g.chance(80) {
		return t
	}
	return oneOf(g, integers...)
}

// valueType returns a type without pointers. Its arrays and structs are nested at most depth deep.
func (g *generator) valueType(depth int) *typ {
	switch {
	case depth == 0 && g.chance(5):
		return tBool
	case depth == 0:
		return g.scalarType()
	case g.chance(3):
		return arrayOf(oneOf(g, 33, 70, 300), g.scalarType()) // too long for registers, or to clear without a loop
	case g.chance(55):
		return arrayOf(oneOf(g, 1, 2, 3, 4, 4, 5, 8, 8), g.valueType(g.IntN(depth)))
	case g.chance(25):
		return oneOf(g, records...)
	}
	t := &typ{name: g.name("record") + Suffix, kind: kindStruct}
	declaration := "type " + t.name + " struct {"
	for i := range 1 + g.IntN(4) {
		t.fields = append(t.fields, g.valueType(g.IntN(depth)))
		declaration += fmt.Sprintf(" f%d %s;", i, t.fields[i].name)
	}
	g.file.kids = append(g.file.kids, text(declaration+" }"))
	return t
}
