package ops

import (
	"cmp"
	"fmt"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/core/overlap"
	"github.com/purecuda/purecuda/internal/ops/cpu"
	"github.com/purecuda/purecuda/internal/ops/gpu"
	"github.com/purecuda/purecuda/views"
)

// Split gives each limb of src a column of its own. An E is n limbs of type B, and dst[i, n*j+k] is limb k of src[i,j].
func Split[B, E any](s *driver.Stream, dst views.View[B], src views.View[E]) error {
	var j limbJob
	var limbs core.Matrix
	openInto(&j.whole, src)
	openInto(&limbs, dst)
	return result(s, "ops.Split", j.withColumns((*core.Stream)(s), &limbs))
}

// Join is the inverse of [Split].
func Join[E, B any](s *driver.Stream, dst views.View[E], src views.View[B]) error {
	j := limbJob{join: true}
	var limbs core.Matrix
	openInto(&j.whole, dst)
	openInto(&limbs, src)
	return result(s, "ops.Join", j.withColumns((*core.Stream)(s), &limbs))
}

// SplitPlanar is [Split] into planes: limb k of src[i,j] goes to (i,j) in plane k of dst.
func SplitPlanar[B, E any](s *driver.Stream, dst views.Planar[B], src views.View[E]) error {
	var j limbJob
	openInto(&j.whole, src)
	openPlanes(&j.planes, &dst)
	return result(s, "ops.SplitPlanar", j.withPlanes((*core.Stream)(s)))
}

// JoinPlanar is the inverse of [SplitPlanar].
func JoinPlanar[E, B any](s *driver.Stream, dst views.View[E], src views.Planar[B]) error {
	j := limbJob{join: true}
	openInto(&j.whole, dst)
	openPlanes(&j.planes, &src)
	return result(s, "ops.JoinPlanar", j.withPlanes((*core.Stream)(s)))
}

func openPlanes[B any](p *core.Planar, planar *views.Planar[B]) {
	if *p = *core.Peek(planar); p.Elem == 0 {
		p.Elem = elem.Size[B]() // the zero Planar does not know it
	}
}

// A limbJob moves between whole elements and their limbs, in either direction.
type limbJob struct {
	whole  core.Matrix
	planes core.Planar
	join   bool
}

// directed returns what belongs to the planes and to the whole elements as dst's and src's.
func directed[T any](j *limbJob, planes, whole T) (dst, src T) {
	if j.join {
		return whole, planes
	}
	return planes, whole
}

// begin holds the stream, the whole elements and mem, the limbs, until End.
func (j *limbJob) begin(s *core.Stream, mem *core.Window) (*core.Stream, error) {
	dst, src := directed(j, mem, &j.whole.Mem)
	return begin(s, dst, src)
}

// limbs returns how many limbs of that size make an element.
func (j *limbJob) limbs(size int) (int, error) {
	if size == 0 || j.whole.Elem == 0 || j.whole.Elem%size != 0 {
		return 0, badShape("an element of %d bytes is no whole number of limbs of %d bytes", j.whole.Elem, size)
	}
	return j.whole.Elem / size, nil
}

func (j *limbJob) mismatch(have, want string, limbs int) error {
	planes, whole := directed(j, "dst", "src")
	return badShape("%s is %s, want %s for a %s %s with %d limbs to an element", planes, have, want, shapeOf(j.whole), whole, limbs)
}

func (j *limbJob) withColumns(s *core.Stream, m *core.Matrix) error {
	s, err := j.begin(s, &m.Mem)
	if err != nil {
		return err
	}
	defer s.End()
	limbs, err := j.limbs(m.Elem)
	if err != nil {
		return err
	}
	if m.Rows != j.whole.Rows || m.Cols%limbs != 0 || m.Cols/limbs != j.whole.Cols {
		return j.mismatch(shapeOf(*m), core.Shape(j.whole.Rows, limbs*j.whole.Cols), limbs)
	}
	p := &j.planes
	p.Mem, p.Elem, p.Rows, p.Cols = m.Mem, m.Elem, m.Rows, j.whole.Cols
	p.Stride, p.Limbs, p.PlaneStride = limbs*m.Stride, limbs, m.Stride
	dst, _ := directed(j, m, &j.whole)
	return core.Overwritten(s, dst, j.run(s))
}

func (j *limbJob) withPlanes(s *core.Stream) error {
	p := &j.planes
	s, err := j.begin(s, &p.Mem)
	if err != nil {
		return err
	}
	defer s.End()
	limbs, err := j.limbs(p.Elem)
	if err != nil {
		return err
	}
	// Only the zero Planar has no limbs, and it suits every element.
	if p.Rows != j.whole.Rows || p.Cols != j.whole.Cols || cmp.Or(p.Limbs, limbs) != limbs {
		return j.mismatch(planarShape(p.Rows, p.Cols, p.Limbs), planarShape(j.whole.Rows, j.whole.Cols, limbs), limbs)
	}
	if j.join {
		return core.Overwritten(s, &j.whole, j.run(s))
	}
	return j.run(s)
}

func planarShape(rows, cols, limbs int) string {
	return fmt.Sprintf("%dx%d in %d planes", rows, cols, limbs)
}

func (j *limbJob) run(s *core.Stream) error {
	dst, src := directed(j, &j.planes.Mem, &j.whole.Mem)
	if dst.Meets(src) && j.overlaps() {
		dstShape, srcShape := directed(j, core.Shape(j.planes.Rows, j.planes.Cols*j.planes.Limbs), shapeOf(j.whole))
		return errOverlap(dstShape, srcShape, *dst, *src)
	}
	switch {
	case dst.Size() == 0:
		return nil
	case s.Device().RunsGo():
		return core.RunGo(s, j.runOnCPU, writes(*dst), reads(*src))
	case j.join:
		return gpu.Join(s, &j.whole, &j.planes)
	}
	return gpu.Split(s, &j.planes, &j.whole)
}

// overlaps reports whether a limb in the planes shares a byte with a whole element.
func (j *limbJob) overlaps() bool {
	p, w := &j.planes, &j.whole
	planes := overlap.New(p.Mem.Addr(), p.Rows*p.Elem,
		overlap.Level{Count: p.Limbs, Stride: p.PlaneStride * p.Elem}, overlap.Level{Count: p.Cols, Stride: p.Stride * p.Elem})
	return planes.Intersects(overlap.New(w.Mem.Addr(), w.Rows*w.Elem, overlap.Level{Count: w.Cols, Stride: w.Stride * w.Elem}))
}

func (j limbJob) runOnCPU(mem [][]byte) {
	limbData, wholeData := directed(&j, mem[0], mem[1]) // the exchange is its own inverse
	planes := cpu.Planar{Matrix: cpuMatrix(j.planes.Plane(0), limbData), Limbs: j.planes.Limbs, PlaneStride: j.planes.PlaneStride}
	if j.join {
		cpu.JoinPlanar(cpuMatrix(j.whole, wholeData), planes)
	} else {
		cpu.SplitPlanar(planes, cpuMatrix(j.whole, wholeData))
	}
}
