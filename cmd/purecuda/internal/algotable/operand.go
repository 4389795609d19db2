package algotable

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"
	"sync"

	"github.com/purecuda/purecuda/internal/base/intmath"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/optable/verify"
)

// An operand is a matrix in the buffer of the inputs, or in that of the outputs.
type operand struct {
	optable.Layout
	*number
	value      func(i int) uint64 // of an input: its i-th element, column by column
	host       []byte             // a copy of the buffer
	transposed bool               // Rows and Cols are exchanged, and Stride is from row to row
}

func (o *operand) element(i, j int) []byte {
	if o.transposed {
		i, j = j, i
	}
	return o.host[o.Start+(j*o.Stride+i)*o.Elem:]
}

func (o *operand) at(i, j int) uint64 { return o.load(o.element(i, j)) }

func (o *operand) transpose() *operand {
	t := *o
	t.Rows, t.Cols, t.transposed = o.Cols, o.Rows, true
	return &t
}

// pieceRows is the most rows that one goroutine takes of a column at a time.
const pieceRows = 1 << 16

// A piece is rows start to end of column col. Pieces are numbered column by column.
type piece struct{ number, col, start, end int }

func (o *operand) piecesPerColumn() int { return intmath.CeilDiv(o.Rows, pieceRows) }

// eachPiece calls f on all cores, and returns the first piece's error.
func (o *operand) eachPiece(f func(piece) error) error {
	perColumn := o.piecesPerColumn()
	return parallel(perColumn*o.Cols, func(first, end int) error {
		for number := first; number < end; number++ {
			start := number % perColumn * pieceRows
			if err := f(piece{number, number / perColumn, start, min(start+pieceRows, o.Rows)}); err != nil {
				return err
			}
		}
		return nil
	})
}

// parallel gives each core a range of n indices, and returns the first range's error.
func parallel(n int, f func(start, end int) error) error {
	errs := make([]error, min(n, runtime.GOMAXPROCS(0)))
	var group sync.WaitGroup
	for i := range errs {
		group.Go(func() { errs[i] = f(n*i/len(errs), n*(i+1)/len(errs)) })
	}
	group.Wait()
	return cmp.Or(errs...)
}

func (o *operand) fill() {
	_ = o.eachPiece(func(p piece) error { // it returns only f's errors
		for i := p.start; i < p.end; i++ {
			o.store(o.element(i, p.col), o.value(p.col*o.Rows+i))
		}
		return nil
	})
}

// expect compares an element with want, as the operand's type holds that.
func (o *operand) expect(i, j int, want uint64) error {
	if got := o.at(i, j); got != want && got != o.narrow(want) {
		return wrong("element [%d %d] is %v, want %v", i, j, o.printable(got), o.printable(o.narrow(want)))
	}
	return nil
}

func wrong(format string, args ...any) error {
	return fmt.Errorf("%w: %s", verify.ErrWrong, fmt.Sprintf(format, args...))
}

// checkOutside checks that an output's gaps, and the guards on both sides of it, still hold [verify.Poison].
func (o *operand) checkOutside() error {
	end := o.Start + o.Extent()
	scratch := make([]byte, verify.Guard)
	if err := cmp.Or(o.untouched(o.Start-verify.Guard, scratch), o.untouched(end, scratch)); err != nil || o.Stride == o.Rows {
		return err
	}
	return parallel(o.Cols-1, func(first, end int) error {
		scratch := make([]byte, (o.Stride-o.Rows)*o.Elem)
		for j := first; j < end; j++ {
			if err := o.untouched(o.Start+(j*o.Stride+o.Rows)*o.Elem, scratch); err != nil {
				return err
			}
		}
		return nil
	})
}

// untouched checks as many bytes from start on as scratch has.
func (o *operand) untouched(start int, scratch []byte) error {
	if verify.Poison.Read(scratch, start); !bytes.HasPrefix(o.host[start:], scratch) {
		return wrong("some of the %d bytes at offset %d, which are outside the result, were written", len(scratch), start-o.Start)
	}
	return nil
}
