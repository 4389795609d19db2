package cases

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/verify"
	"github.com/purecuda/purecuda/internal/core"
)

// An Op names a function of package ops.
type Op string

// The operations.
const (
	BitReverse        Op = "bitreverse"
	BitReverseInPlace Op = "bitreverseinplace"
	Broadcast         Op = "broadcast"
	Collapse          Op = "collapse"
	Copy              Op = "copy"
	DownloadRows      Op = "downloadrows"
	Fill              Op = "fill"
	Gather            Op = "gather" // SelectRowsTransposed
	Join              Op = "join"
	Lift              Op = "lift"
	Pad               Op = "pad"
	Permute           Op = "permute"
	RotatePad         Op = "rotatepad"
	Select            Op = "select" // SelectRows
	Split             Op = "split"
	Transpose         Op = "transpose"
	TransposeInPlace  Op = "transposeinplace"
	UploadRows        Op = "uploadrows"
)

type operation struct {
	plan     func(*planner)
	a, b     parameter
	src, dst freedom
}

var operations = map[Op]operation{
	BitReverse:        {plan: (*planner).bitReverse},
	BitReverseInPlace: {plan: (*planner).bitReverse, src: absent},
	Broadcast:         {plan: (*planner).broadcast, a: needs("the rows of dst"), b: needs("the columns of dst")},
	Collapse:          {plan: (*planner).collapse, a: needs("the step")},
	Copy:              {plan: (*planner).copy},
	DownloadRows:      {plan: (*planner).transfer, a: may("1 for a plain Go slice"), dst: dense},
	Fill:              {plan: (*planner).fill, src: absent},
	Gather:            {plan: (*planner).selectRows, a: needs("the number of row indices")},
	Join:              {plan: (*planner).limbs, a: needs("the limbs in an element")},
	Lift:              {plan: (*planner).lift, a: needs("the height"), b: needs("the rows to fill"), src: absent},
	Pad:               {plan: (*planner).pad, a: needs("the rows of dst"), b: may("the columns of dst")},
	Permute:           {plan: (*planner).permute},
	RotatePad:         {plan: (*planner).rotatePad, a: needs("the domain"), b: needs("the padded size of a block")},
	Select:            {plan: (*planner).selectRows, a: needs("the number of row indices")},
	Split:             {plan: (*planner).limbs, a: needs("the limbs in an element")},
	Transpose:         {plan: (*planner).transpose},
	TransposeInPlace:  {plan: (*planner).transposeInPlace, src: absent, dst: dense},
	UploadRows:        {plan: (*planner).transfer, a: may("1 for a plain Go slice"), src: dense},
}

func (p *planner) copy() {
	p.into(p.Rows, p.Cols)
	p.byColumn(verify.Axis{Src: 1})
}

// fill takes its value from the start of the source's pattern.
func (p *planner) fill() {
	p.between(Layout{Elem: p.Elem}, p.layout(p.Dst, p.Elem, p.Rows, p.Cols))
	p.matrix(verify.Axis{}, verify.Axis{})
}

func (p *planner) transpose() {
	p.into(p.Cols, p.Rows)
	p.matrix(verify.Axis{Src: p.src.Stride}, verify.Axis{Src: 1})
}

func (p *planner) transposeInPlace() {
	p.within()
	p.axes = []verify.Axis{{Len: p.Cols, Dst: 1, Src: p.Rows}, {Len: p.Rows, Dst: p.Cols, Src: 1}}
}

// transfer is a transpose with one side on the host. Rows and Cols are those of the side on the device.
func (p *planner) transfer() {
	if p.A > 1 {
		p.fail("a is %d, want 1 for a plain Go slice, or none for pinned memory", p.A)
	}
	if p.Op == UploadRows {
		p.Rows, p.Cols = p.Cols, p.Rows
	}
	p.transpose()
	p.floor = 2 * product(p.Elem, p.Rows, p.Cols)
}

func (p *planner) pad() {
	rows, cols := p.A, cmp.Or(p.B, p.Cols)
	if rows < p.Rows || cols < p.Cols {
		p.fail("a and b make dst %dx%d, which does not hold the %dx%d source", rows, cols, p.Rows, p.Cols)
	}
	p.into(rows, cols)
	p.matrix(verify.Axis{Src: 1, Block: rows, Kept: p.Rows}, verify.Axis{Src: p.src.Stride, Block: cols, Kept: p.Cols})
}

func (p *planner) rotatePad() {
	if p.Rows%p.A != 0 {
		p.fail("the domain (a) is %d, which does not divide the %d rows", p.A, p.Rows)
	}
	if p.B < p.A {
		p.fail("the padded size (b) is %d, less than the domain (a) of %d", p.B, p.A)
	}
	p.into(product(p.Rows/p.A, p.B), p.Cols)
	p.byColumn(verify.Axis{Src: 1, Block: p.B, Kept: p.A, Shift: 1, Period: p.Rows})
}

func (p *planner) lift() {
	if p.A > p.B || p.B > p.Rows {
		p.fail("the height (a) is %d and the rows to fill (b) are %d of %d; want a <= b <= rows", p.A, p.B, p.Rows)
	}
	p.within()
	p.dst = p.dst.part(p.B, p.Cols)
	p.floor = p.dst.part(p.A, p.Cols).touched() + p.dst.below(p.A).touched()
	p.byColumn(verify.Axis{Src: 1, Period: p.A})
}

func (p *planner) collapse() {
	p.into(ceilDiv(p.Rows, p.A), p.Cols)
	p.scattered(p.A)
	p.byColumn(verify.Axis{Src: p.A})
}

func (p *planner) selectRows() {
	if p.Rows > math.MaxUint32 {
		p.fail("rows is %d, but a row index has 32 bits", p.Rows)
	}
	picked := verify.Axis{Src: 1, Picked: 1}
	if p.Op == Gather {
		p.into(p.Cols, p.A)
		p.matrix(verify.Axis{Src: p.src.Stride}, picked)
	} else {
		p.into(p.A, p.Cols)
		p.byColumn(picked)
	}
	p.scattered(1)
}

// scattered sets the floor of an operation that reads only the elements that it writes.
func (p *planner) scattered(step int) {
	p.floor = p.dst.touched() + p.src.sampled(p.dst.Rows*p.dst.Cols, step)
}

func (p *planner) broadcast() {
	p.into(p.A, p.B)
	p.floor = p.dst.touched() + p.src.part(p.A, p.B).touched()
	p.matrix(verify.Axis{Src: 1, Period: p.Rows}, verify.Axis{Src: p.src.Stride, Period: p.Cols})
}

func (p *planner) bitReverse() {
	if bits.OnesCount(uint(p.Rows)) != 1 {
		p.fail("rows is %d, want a power of two", p.Rows)
	}
	if p.Op == BitReverseInPlace {
		p.within()
	} else {
		p.into(p.Rows, p.Cols)
	}
	p.byColumn(verify.Axis{Src: 1, Reversed: bits.TrailingZeros(uint(p.Rows))})
}

// limbs plans a split, or the join that undoes it. Rows, Cols and Elem are those of the whole elements.
func (p *planner) limbs() {
	n := p.A
	if p.Elem%n != 0 {
		p.fail("%d limbs (a) do not divide an element of %d bytes", n, p.Elem)
		return
	}
	whole := func(at Placement) Layout { return p.layout(at, p.Elem, p.Rows, p.Cols) }
	parts := func(at Placement) Layout { return p.layout(at, p.Elem/n, p.Rows, p.Cols*n) }
	if p.Op == Split {
		p.between(whole(p.Src), parts(p.Dst))
		p.axes = []verify.Axis{
			{Len: p.Rows, Dst: 1, Src: n}, {Len: n, Dst: p.dst.Stride, Src: 1}, {Len: p.Cols, Dst: n * p.dst.Stride, Src: n * p.src.Stride},
		}
		return
	}
	p.between(parts(p.Src), whole(p.Dst))
	p.axes = []verify.Axis{
		{Len: n, Dst: 1, Src: p.src.Stride}, {Len: p.Rows, Dst: n, Src: 1}, {Len: p.Cols, Dst: n * p.dst.Stride, Src: n * p.src.Stride},
	}
}

// permute takes each array as a matrix whose columns are the last axis, so a gap follows that axis.
func (p *planner) permute() {
	rank := len(p.Dims)
	if rank < 1 || rank > core.MaxRank || slices.Min(p.Dims) < 1 || slices.Max(p.Dims) > MaxBytes {
		p.fail("dims is %v, want 1 to %d sizes such as 64x3x224x224", p.Dims, core.MaxRank)
		return
	}
	if !slices.Equal(slices.Sorted(slices.Values(p.Axes)), upTo(rank)) {
		p.fail("axes is %v, want each of 0 to %d once", p.Axes, rank-1)
		return
	}
	array := func(at Placement, dims []int) Layout {
		return p.layout(at, p.Elem, dims[rank-1], product(dims[:rank-1]...))
	}
	dims := p.PermutedDims()
	p.between(array(p.Src, p.Dims), array(p.Dst, dims))
	src, dst := p.src.Strides(p.Dims), p.dst.Strides(dims)
	for k, axis := range slices.Backward(p.Axes) {
		p.axes = append(p.axes, verify.Axis{Len: dims[k], Dst: dst[k], Src: src[axis]})
	}
}

// PermutedDims returns the shape of a permutation's result.
func (c Case) PermutedDims() []int {
	dims := make([]int, len(c.Axes))
	for k, axis := range c.Axes {
		dims[k] = c.Dims[axis]
	}
	return dims
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
