package algotable

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/optable/verify"
)

// A Plan is the memory that a case works on, and what must come of it. Its inputs share one buffer, and so do its outputs.
type Plan struct {
	InputBytes, OutputBytes int
	// Floor is the fewest bytes that the algorithm reads plus writes.
	Floor int

	c               optable.Case
	variant         Variant
	src             *operand
	inputs, outputs []*operand
	check           func() error
}

// NewPlan checks a case, whose Op is an algorithm's, and works out its plan.
func NewPlan(c optable.Case, v Variant) (*Plan, error) {
	a := Find(c.Op)
	if len(a.With) > 0 {
		v.With = cmp.Or(v.With, a.With[0])
	}
	if err := cmp.Or(a.checkVariant(v), a.checkNumbers(c)); err != nil {
		return nil, err
	}
	p := &Plan{c: c, variant: v}
	n := findNumber(v.Type)
	p.src = p.input(n, c.Src, func(i int) uint64 { return n.ofFraction(p.fraction(i)) })
	a.plan(p)
	return p, nil
}

func (a *Algorithm) checkVariant(v Variant) error {
	data := dataKinds[:1]
	if a.anyData {
		data = dataKinds
	}
	if v.With == babyBear && v.Type != uint32Type.name {
		return fmt.Errorf("elem is %q, but %s needs %s", v.Type, babyBear, uint32Type.name)
	}
	return cmp.Or(a.oneOf("elem", v.Type, TypeNames()), a.oneOf("with", v.With, a.With), a.oneOf("data", v.Data, data))
}

func (a *Algorithm) oneOf(column, word string, words []string) error {
	if word == "" && column != "elem" || slices.Contains(words, word) {
		return nil
	}
	return fmt.Errorf("%s is %q, but %s takes %s", column, word, a.Op, cmp.Or(strings.Join(words, ", "), "none"))
}

func (a *Algorithm) checkNumbers(c optable.Case) error {
	const mostElements = optable.MaxBytes / 8
	mostCols, mostGap, leastA, mostA := mostElements, mostElements, 0, 0
	if a.oneColumn {
		mostCols, mostGap = 1, 0
	}
	if a.mostA != nil {
		leastA, mostA = 1, a.mostA(c.Rows)
	}
	for _, n := range []struct {
		column             string
		value, least, most int
	}{
		{"rows", c.Rows, 1, math.MaxUint32}, {"cols", c.Cols, 1, mostCols}, {"a", c.A, leastA, mostA}, {"b", c.B, 0, 0},
		{"srcoffset", c.Src.Offset, 0, mostElements}, {"srcgap", c.Src.Gap, 0, mostGap},
		{"dstoffset", c.Dst.Offset, 0, mostElements}, {"dstgap", c.Dst.Gap, 0, mostGap},
	} {
		if n.value < n.least || n.value > n.most {
			return fmt.Errorf("%s is %d, but %s takes %d to %d", n.column, n.value, a.Op, n.least, n.most)
		}
	}
	if len(c.Dims)+len(c.Axes) > 0 {
		return fmt.Errorf("%s takes no dims or axes", a.Op)
	}
	if c.Rows+max(c.Src.Gap, c.Dst.Gap) > mostElements/c.Cols {
		return fmt.Errorf("a matrix of this case has more than the limit of %d elements", mostElements)
	}
	return nil
}

// input adds an operand of the case's shape.
func (p *Plan) input(n *number, at optable.Placement, value func(i int) uint64) *operand {
	o := p.place(&p.InputBytes, n, p.c.Rows, p.c.Cols, at)
	o.value, p.inputs = value, append(p.inputs, o)
	return o
}

func (p *Plan) output(n *number, rows, cols int) *operand {
	o := p.place(&p.OutputBytes, n, rows, cols, p.c.Dst)
	p.outputs = append(p.outputs, o)
	return o
}

// place appends an operand to a buffer of that size, and counts one pass over it towards the floor.
func (p *Plan) place(size *int, n *number, rows, cols int, at optable.Placement) *operand {
	l := optable.Layout{Elem: n.size, Rows: rows, Cols: cols, Stride: rows + at.Gap, Start: *size + verify.Guard + at.Offset*n.size}
	*size = (l.BufferSize() + verify.Guard - 1) / verify.Guard * verify.Guard // so that the next is aligned
	p.Floor += l.Touched()
	return &operand{Layout: l, number: n}
}

// fraction returns the source's i-th element as a fraction of 2^64.
func (p *Plan) fraction(i int) uint64 {
	switch p.variant.Data {
	case sorted:
		return math.MaxUint64 / uint64(p.c.Rows*p.c.Cols) * uint64(i)
	case equal:
		i = 0
	}
	return hash(uint64(i))
}

func hash(x uint64) uint64 {
	x++
	for range 3 {
		x = (x ^ x>>32) * 0xd6e8feb86659fd93
	}
	return x
}

// Fill writes the inputs to host, which has InputBytes. Check reads them there.
func (p *Plan) Fill(host []byte) {
	for _, o := range p.inputs {
		o.host = host
		o.fill()
	}
}

// Call returns a function that enqueues the algorithm on the two buffers.
func (p *Plan) Call(s *driver.Stream, outputs, inputs devmem.Slice[byte]) func() error {
	return p.src.bind(&arguments{p, s, outputs, inputs})
}

// Check checks the outputs in host, which held [verify.Poison] before the call. An error matches [verify.ErrWrong].
func (p *Plan) Check(host []byte) error {
	for _, o := range p.outputs {
		o.host = host
		if err := o.checkOutside(); err != nil {
			return err
		}
	}
	return p.check()
}
