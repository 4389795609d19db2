package views

import (
	"cmp"
	"iter"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
	"github.com/purecuda/purecuda/internal/unwrap"
)

// A direction says which way a view is copied.
type direction bool

const (
	intoView  direction = true
	outOfView direction = false
)

// copy copies between a view's memory and other, which has its shape.
func (d direction) copy(s *driver.Stream, view, other core.Matrix) error {
	if d == intoView {
		return core.Copy((*core.Stream)(s), view, other)
	}
	return core.Copy((*core.Stream)(s), other, view)
}

func (d direction) use(view core.Window) core.Use {
	if d == intoView {
		return core.Use{Name: "dst", Mem: view, Access: core.Write}
	}
	return core.Use{Name: "src", Mem: view}
}

// check refuses the stream or the view, before host memory is allocated for a copy.
func (d direction) check(s *driver.Stream, view core.Window) error {
	return core.Check((*core.Stream)(s), d.use(view))
}

// inSteps runs a copy of several steps, with the stream and the view held from the first to the last.
func (d direction) inSteps(s *driver.Stream, view core.Window, steps func(*driver.Stream) error) error {
	held, err := core.Begin((*core.Stream)(s), d.use(view))
	if err != nil {
		return err
	}
	defer held.End()
	return steps((*driver.Stream)(held))
}

// result is how a call on s returns err.
func result(s *driver.Stream, call string, err error) error {
	return core.Result((*core.Stream)(s), call, err)
}

// pageable returns a Go slice as a span of host memory that is not pinned.
func pageable[T any](host []T) core.Span { return core.Open(devmem.HostOf(host)) }

// copyDense copies between m and exactly its elements in other.
func (m Matrix[T]) copyDense(s *driver.Stream, d direction, other core.Span) error {
	if err := cmp.Or(m.core().Mem.Err(), checkLen(other, m.Rows(), m.Cols())); err != nil {
		return err
	}
	return m.copyStride(s, d, other, m.Rows())
}

func (m Matrix[T]) copyStride(s *driver.Stream, d direction, other core.Span, stride int) error {
	c := m.core()
	shaped, err := core.NewMatrix(other, elem.Size[T](), c.Rows, c.Cols, stride)
	if err := cmp.Or(c.Mem.Err(), err); err != nil {
		return err
	}
	return d.copy(s, c, shaped)
}

// CopyFrom enqueues a copy from host, which is dense and column-major. host may be changed as soon as it returns.
func (m Matrix[T]) CopyFrom(s *driver.Stream, host []T) error {
	return result(s, "Matrix.CopyFrom", m.copyDense(s, intoView, pageable(host)))
}

// CopyTo copies to host, dense and column-major, and so waits for the stream's earlier work.
func (m Matrix[T]) CopyTo(s *driver.Stream, host []T) error {
	return result(s, "Matrix.CopyTo", m.copyDense(s, outOfView, pageable(host)))
}

// Download is CopyTo into a new slice.
func (m Matrix[T]) Download(s *driver.Stream) ([]T, error) { return m.download(s, "Matrix.Download") }

func (m Matrix[T]) download(s *driver.Stream, call string) ([]T, error) {
	return download(s, call, m.core().Mem, m.Rows()*m.Cols(), func(host []T) error { return m.copyDense(s, outOfView, pageable(host)) })
}

// download returns the n elements that copyTo fetches from w.
func download[T any](s *driver.Stream, call string, w core.Window, n int, copyTo func([]T) error) ([]T, error) {
	if err := outOfView.check(s, w); err != nil {
		return nil, result(s, call, err)
	}
	host, err := hostmem.Make[T](n)
	if err == nil {
		err = copyTo(host)
	}
	if err != nil {
		return nil, result(s, call, err)
	}
	return host, nil
}

// CopyFromStride is CopyFrom for a host matrix whose columns start stride elements apart.
func (m Matrix[T]) CopyFromStride(s *driver.Stream, host []T, stride int) error {
	return result(s, "Matrix.CopyFromStride", m.copyStride(s, intoView, pageable(host), stride))
}

// CopyToStride is CopyTo for a host matrix whose columns start stride elements apart.
func (m Matrix[T]) CopyToStride(s *driver.Stream, host []T, stride int) error {
	return result(s, "Matrix.CopyToStride", m.copyStride(s, outOfView, pageable(host), stride))
}

// CopyFromSpan is CopyFromStride from any span. From pinned memory, the copy runs in the background.
func (m Matrix[T]) CopyFromSpan(s *driver.Stream, src devmem.Span[T], stride int) error {
	return result(s, "Matrix.CopyFromSpan", m.copyStride(s, intoView, unwrap.Span(src), stride))
}

// CopyToSpan is CopyToStride to any span. To pinned memory, the copy runs in the background.
func (m Matrix[T]) CopyToSpan(s *driver.Stream, dst devmem.Span[T], stride int) error {
	return result(s, "Matrix.CopyToSpan", m.copyStride(s, outOfView, unwrap.Span(dst), stride))
}

// At waits for the stream's earlier work and returns element (i, j). It is a whole copy, meant for debugging.
func (m Matrix[T]) At(s *driver.Stream, i, j int) (T, error) {
	return m.element(i, j).get(s, "Matrix.At")
}

// Set enqueues a change of element (i, j). It is a whole copy, meant for debugging.
func (m Matrix[T]) Set(s *driver.Stream, i, j int, value T) error {
	return m.element(i, j).set(s, "Matrix.Set", value)
}

// element returns element (i, j) as a 1x1 matrix.
func (m Matrix[T]) element(i, j int) Matrix[T] {
	c := m.core()
	if err := checkElement(c.Mem, i, j, c.Rows, c.Cols); err != nil {
		return failedMatrix[T](err)
	}
	return matrix[T](c.Sub(i, j, 1, 1))
}

func checkElement(w core.Window, i, j, rows, cols int) error {
	if w.Err() == nil && (i < 0 || i >= rows || j < 0 || j >= cols) {
		return errs.New(devmem.ErrRange, "(%d, %d) is out of range for %dx%d", i, j, rows, cols)
	}
	return w.Err()
}

func (m Matrix[T]) get(s *driver.Stream, call string) (T, error) {
	var value [1]T
	err := m.copyDense(s, outOfView, pageable(value[:]))
	return value[0], result(s, call, err)
}

func (m Matrix[T]) set(s *driver.Stream, call string, value T) error {
	return result(s, call, m.copyDense(s, intoView, pageable([]T{value})))
}

// Values iterates over the elements in column-major order, downloading about a megabyte at a time.
// If that fails, the last pair holds the error.
func (m Matrix[T]) Values(s *driver.Stream) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var zero T
		if err := outOfView.check(s, m.core().Mem); err != nil {
			yield(zero, result(s, "views.Values", err))
			return
		}
		batch := max(1, 1<<20/max(1, elem.Size[T]()))
		rows := min(m.Rows(), batch)
		if rows == 0 {
			return
		}
		cols := min(m.Cols(), batch/rows)
		buffer := make([]T, rows*cols)
		for j := 0; j < m.Cols(); j += cols {
			for _, part := range m.Range(0, m.Rows(), j, min(j+cols, m.Cols())).Chunks(rows) {
				values := buffer[:part.Rows()*part.Cols()]
				if err := part.copyDense(s, outOfView, pageable(values)); err != nil {
					yield(zero, result(s, "views.Values", err))
					return
				}
				for _, value := range values {
					if !yield(value, nil) {
						return
					}
				}
			}
		}
	}
}
