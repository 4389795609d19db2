package frontend

import (
	"go/types"

	"github.com/purecuda/purecuda/internal/compiler/ir"
)

// A value is a Go value in the IR. Most are their scalars, in the order in which memory has them:
//
//	string     pointer, length
//	slice      pointer, length, capacity
//	complex    real part, imaginary part
//	interface  type ID, pointer to a copy of the value
//	function   pointer to its bindings, or plainFunction
//
// A struct or array of more than maxRegisters scalars is the address of a copy that nothing else writes.
// A tuple is its parts, one after the other.
type value []*ir.Value

const (
	maxRegisters  = 64
	plainFunction = 1 // a function value without bindings, which must differ from nil
)

// A scalar is a part of a Go type that the IR has a type for.
type scalar struct {
	typ    ir.Type
	offset int64
	field  string // the innermost struct field that holds it
}

// CountScalars returns how many numbers, bools and pointers t has, or some number above MaxScalars.
func CountScalars(t types.Type) int64 {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return min(min(u.Len(), MaxScalars+1)*CountScalars(u.Elem()), MaxScalars+1)
	case *types.Struct:
		n := int64(0)
		for f := range u.Fields() {
			n += CountScalars(f.Type())
		}
		return n
	}
	return int64(len(basicScalars(t)))
}

func inMemory(t types.Type) bool { return CountScalars(t) > maxRegisters }

func basicScalars(t types.Type) []ir.Type {
	switch {
	case is(t, types.IsBoolean):
		return []ir.Type{ir.Bool}
	case is(t, types.IsInteger):
		return []ir.Type{ir.Int(sizeOf(t))}
	case is(t, types.IsFloat):
		return []ir.Type{floatType(sizeOf(t))}
	case is(t, types.IsComplex):
		return []ir.Type{floatType(sizeOf(t) / 2), floatType(sizeOf(t) / 2)}
	case is(t, types.IsString):
		return []ir.Type{ir.Ptr, ir.I64}
	case isA[*types.Slice](t):
		return []ir.Type{ir.Ptr, ir.I64, ir.I64}
	case isA[*types.Interface](t):
		return []ir.Type{ir.I64, ir.Ptr}
	}
	return []ir.Type{ir.Ptr}
}

func floatType(size int64) ir.Type {
	if size == 4 {
		return ir.F32
	}
	return ir.F64
}

// scalarsOf lists all the scalars of t, however many they are.
func (p *Program) scalarsOf(t types.Type) []scalar {
	var scalars []scalar
	if !isA[*types.Array](t) && !isA[*types.Struct](t) {
		for i, typ := range basicScalars(t) {
			scalars = append(scalars, scalar{typ: typ, offset: int64(i) * typ.Size()})
		}
		return scalars
	}
	if known, ok := p.layouts.At(t).([]scalar); ok {
		return known
	}
	add := func(part types.Type, offset int64, field string) {
		for _, s := range p.scalarsOf(part) {
			if s.offset += offset; s.field == "" {
				s.field = field
			}
			scalars = append(scalars, s)
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		if size := sizeOf(u.Elem()); size > 0 {
			for i := range u.Len() {
				add(u.Elem(), i*size, "")
			}
		}
	case *types.Struct:
		for i, f := range fieldsOf(u) {
			add(f.Type(), offsetOf(u, i), f.Name())
		}
	}
	p.layouts.Set(t, scalars)
	return scalars
}

func (p *Program) scalarTypes(t types.Type) (ts []ir.Type) {
	for _, s := range p.scalarsOf(t) {
		ts = append(ts, s.typ)
	}
	return ts
}

// shapeOf returns the types of the parts of a value of type t.
func (p *Program) shapeOf(t types.Type) (shape []ir.Type) {
	if tuple, ok := t.(*types.Tuple); ok {
		for part := range tuple.Variables() {
			shape = append(shape, p.shapeOf(part.Type())...)
		}
		return shape
	}
	if inMemory(t) {
		return []ir.Type{ir.Ptr}
	}
	return p.scalarTypes(t)
}

// partOf returns field i of a tuple, or of a struct that is not in memory.
func (p *Program) partOf(x value, t types.Type, i int) value {
	fields := fieldsOf(t)
	for _, before := range fields[:i] {
		x = x[len(p.shapeOf(before.Type())):]
	}
	n := len(p.shapeOf(fields[i].Type()))
	return x[:n:n]
}
