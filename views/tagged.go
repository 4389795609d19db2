package views

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
	"github.com/purecuda/purecuda/internal/unwrap"
)

// A Union lists the types that the elements of a [Tagged] may have. A type's tag is its place in the list.
type Union struct {
	types       []reflect.Type
	slot, align int // as C lays out a union of the types
}

// NewUnion returns the union of the types of members, whose values do not matter:
// NewUnion(int32(0), float64(0), Circle{}). They are 1 to 256 different pointer-free types.
func NewUnion(members ...any) (Union, error) {
	const call = "views.NewUnion"
	if len(members) < 1 || len(members) > 256 {
		return Union{}, errs.New(devmem.ErrRange, "%s: a union has 1 to 256 types, not %d", call, len(members))
	}
	u := Union{slot: 1, align: 1}
	for i, member := range members {
		t := reflect.TypeOf(member)
		switch {
		case t == nil:
			return Union{}, errs.New(devmem.ErrElemType, "%s: member %d is nil", call, i)
		case slices.Contains(u.types, t):
			return Union{}, errs.New(devmem.ErrElemType, "%s: %v is listed twice", call, t)
		case t.Size() > math.MaxInt32/2:
			return Union{}, errs.New(devmem.ErrElemType, "%s: %v has %d bytes, more than 1 GiB", call, t, t.Size())
		}
		if err := elem.CheckType(t); err != nil {
			return Union{}, errs.In(call, err)
		}
		u.types, u.slot, u.align = append(u.types, t), max(u.slot, int(t.Size())), max(u.align, t.Align())
	}
	u.slot = (u.slot + u.align - 1) / u.align * u.align
	return u, nil
}

// Size returns the bytes that each element takes, without its tag: those of the largest type, rounded up as C does.
func (u Union) Size() int { return u.slot }

var errNoUnion = errs.New(driver.ErrArgument, "the union was not made by NewUnion")

// A Tagged is an array whose elements each have one of the types of a [Union]. Its memory holds all the
// elements, and after them one tag byte for each. Zeroed memory is zero values of the first type.
type Tagged struct {
	union      Union
	data, tags core.Window
	len        int
}

func failedTagged(err error) Tagged { return Tagged{data: core.Failed(err), tags: core.Failed(err)} }

func taggedResult(call string, t Tagged, err error) (Tagged, error) {
	if err = errs.In(call, cmp.Or(err, t.Err())); err != nil {
		return failedTagged(err), err
	}
	return t, nil
}

// NewTagged returns mem, which has exactly n*(u.Size()+1) bytes, as n tagged elements.
func NewTagged(mem devmem.Mem[byte], u Union, n int) (Tagged, error) {
	t, err := u.taggedView(unwrap.Mem(mem), n)
	return taggedResult("views.NewTagged", t, err)
}

func (u Union) taggedView(x core.Span, n int) (Tagged, error) {
	if u.slot == 0 {
		return Tagged{}, errNoUnion
	}
	if err := checkLen(x, n, u.slot+1); err != nil {
		return Tagged{}, err
	}
	if past := x.Mem.Addr() % uint64(u.align); past != 0 && n > 0 {
		return Tagged{}, errs.New(devmem.ErrRange, "the memory starts %d bytes past a multiple of %d, the alignment of the union", past, u.align)
	}
	return Tagged{u, x.Mem.Sub(0, n*u.slot), x.Mem.Sub(n*u.slot, n), n}, nil
}

// AllocTagged returns n zeroed tagged elements, and the buffer that owns their memory.
func AllocTagged(s *driver.Stream, u Union, n int) (Tagged, *devmem.Buffer[byte], error) {
	var t Tagged
	buffer, err := allocate[byte]("views.AllocTagged", s, func(x core.Span) (err error) {
		t, err = u.taggedView(x, n)
		return err
	}, n, u.slot+1)
	if err != nil {
		return failedTagged(err), nil, err
	}
	return t, buffer, nil
}

// Len returns the number of elements.
func (t Tagged) Len() int { return t.len }

// Device is [Matrix.Device].
func (t Tagged) Device() *driver.Device { return (*driver.Device)(t.data.Device()) }

// Err is [Matrix.Err].
func (t Tagged) Err() error { return t.data.Check() }

// ReadOnly is [Matrix.ReadOnly].
func (t Tagged) ReadOnly() Tagged {
	t.data, t.tags = t.data.ReadOnly(), t.tags.ReadOnly()
	return t
}

// IsReadOnly is [Matrix.IsReadOnly].
func (t Tagged) IsReadOnly() bool { return t.data.IsReadOnly() }

// Chunk returns n elements from offset on, with their tags.
func (t Tagged) Chunk(offset, n int) Tagged {
	return t.sub(checkChunk("Tagged.Chunk", t.data, "elements", offset, n, t.len), offset, n)
}

// sub returns n elements from offset on, unless checking that range gave an error.
func (t Tagged) sub(err error, offset, n int) Tagged {
	if err != nil {
		return failedTagged(err)
	}
	return Tagged{t.union, t.data.Sub(offset*t.union.slot, n*t.union.slot), t.tags.Sub(offset, n), n}
}

// Tags returns the tags.
func (t Tagged) Tags() Vector[uint8] { return vector[uint8](core.ByteColumn(t.tags)) }

// Expect returns t, or if the union's types do not have those sizes, a value that carries an error.
// The launchers that gen writes call it with the sizes of the kernel's types.
func (t Tagged) Expect(sizes ...int) Tagged {
	// C++ gives an empty struct one byte.
	same := func(member reflect.Type, size int) bool { return max(1, int(member.Size())) == max(1, size) }
	if t.union.slot == 0 || slices.EqualFunc(t.union.types, sizes, same) {
		return t
	}
	return failedTagged(errs.New(devmem.ErrElemType, "the union has the types %v, but the kernel's have %v bytes", t.union.types, slices.Clone(sizes)))
}

// CopyFrom enqueues a copy of values, of which there are Len, each of one of the union's types.
func (t Tagged) CopyFrom(s *driver.Stream, values []any) error {
	return result(s, "Tagged.CopyFrom", t.copy(s, intoView, values))
}

// CopyTo copies the elements to values, of which there are Len, and so waits for the stream's earlier work.
// A tag that a kernel set to no type of the union is an error.
func (t Tagged) CopyTo(s *driver.Stream, values []any) error {
	return result(s, "Tagged.CopyTo", t.copy(s, outOfView, values))
}

// At is [Matrix.At].
func (t Tagged) At(s *driver.Stream, i int) (any, error) {
	var value [1]any
	err := t.element(i).copy(s, outOfView, value[:])
	return value[0], result(s, "Tagged.At", err)
}

// Set is [Matrix.Set].
func (t Tagged) Set(s *driver.Stream, i int, value any) error {
	return result(s, "Tagged.Set", t.element(i).copy(s, intoView, []any{value}))
}

func (t Tagged) element(i int) Tagged { return t.sub(checkElement(t.data, i, 0, t.len, 1), i, 1) }

func (t Tagged) copy(s *driver.Stream, d direction, values []any) error {
	// Data and tags are one allocation, so holding either holds both.
	return d.inSteps(s, t.data, func(s *driver.Stream) error { return t.copyHeld(s, d, values) })
}

func (t Tagged) copyHeld(s *driver.Stream, d direction, values []any) error {
	if len(values) != t.len {
		return errs.New(devmem.ErrRange, "there are %d values for %d elements", len(values), t.len)
	}
	image, err := hostmem.Make[byte](t.data.Size() + t.len)
	if err != nil {
		return err
	}
	data, tags := image[:t.data.Size()], image[t.data.Size():]
	if d == intoView {
		if err := t.union.encode(data, tags, values); err != nil {
			return err
		}
	}
	if err := d.copy(s, core.ByteColumn(t.data), core.ByteColumn(core.Pageable(data))); err != nil {
		return err
	}
	if err := d.copy(s, core.ByteColumn(t.tags), core.ByteColumn(core.Pageable(tags))); err != nil || d == intoView {
		return err
	}
	return t.union.decode(values, data, tags)
}

func (u Union) encode(data, tags []byte, values []any) error {
	for i, value := range values {
		tag := slices.Index(u.types, reflect.TypeOf(value))
		if tag < 0 {
			return errs.New(devmem.ErrElemType, "value %d has type %T, but the union has %v", i, value, u.types)
		}
		tags[i] = byte(tag)
		copy(data[i*u.slot:], elem.Copy(reflect.ValueOf(value)))
	}
	return nil
}

func (u Union) decode(values []any, data, tags []byte) error {
	if i := slices.IndexFunc(tags, func(tag byte) bool { return int(tag) >= len(u.types) }); i >= 0 {
		return errs.New(devmem.ErrRange, "element %d has tag %d, but the union has %d types", i, tags[i], len(u.types))
	}
	for i, tag := range tags {
		value := reflect.New(u.types[tag]).Elem()
		copy(elem.Memory(value), data[i*u.slot:])
		values[i] = value.Interface()
	}
	return nil
}

// String gives the types, the length and the device.
func (t Tagged) String() string {
	return core.Describe(fmt.Sprintf("Tagged%v", t.union.types), "", core.Shape(t.len), t.data)
}
