package bench

import (
	"context"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/unwrap"
)

// A job is a case with its memory.
type job struct {
	optable.Case
	plan     optable.Plan
	s        *driver.Stream
	src, dst devmem.Slice[byte]
	host     devmem.Host[byte] // the host's side of a transfer
	indices  *devmem.Buffer[uint32]
}

// hostSide returns the device memory that stands for the host's side of a transfer: host is filled from it, and
// copied back to it to be checked.
func (j *job) hostSide() devmem.Slice[byte] {
	if j.Op.Operation().Src == optable.HostRows {
		return j.src.Range(0, j.plan.Src.BufferSize())
	}
	return j.dst.Range(0, j.plan.Dst.BufferSize())
}

// call returns a function that enqueues the operation.
func (j *job) call() func() error {
	op := j.Op.Operation()
	operand := func(kind optable.Kind, view optable.Strided, buffer devmem.Span[byte], start int) optable.Operand {
		if kind == optable.HostRows {
			buffer = j.host
		}
		return view.Operand(unwrap.Span(buffer).Mem.Sub(start, view.Extent()))
	}
	dst, src := operand(op.Dst, j.plan.DstView, j.dst, j.plan.Dst.Start), optable.Operand{}
	if op.Src == optable.InPlace {
		src = operand(op.Src, j.plan.SrcView, j.dst, j.plan.Dst.Start)
	} else if op.Src.HasMemory() {
		src = operand(op.Src, j.plan.SrcView, j.src, j.plan.Src.Start)
	}
	args := j.Args(dst, src)
	args.Indices = j.indices
	return func() error { return op.Call(j.s, args) }
}

// check makes the call once, and compares its result with the plan's.
func (j *job) check(ctx context.Context, call func() error) error {
	if err := call(); err != nil {
		return err
	}
	if err := j.s.SyncContext(ctx); err != nil {
		return err
	}
	if j.Op.Operation().Dst == optable.HostRows {
		if err := devmem.Copy[byte](j.s, j.hostSide(), j.host); err != nil {
			return err
		}
	}
	return j.plan.Result.Check(j.s, j.dst)
}

// floorBytes is the size of the floor's copy, which reads and writes each byte.
func (j *job) floorBytes() int { return (j.plan.Floor + 1) / 2 }

// floor returns a function that enqueues the floor's copy.
func (j *job) floor() func() error {
	n := j.floorBytes()
	var dst, src devmem.Span[byte] = j.dst.Range(0, n), j.src.Range(0, n)
	switch op := j.Op.Operation(); optable.HostRows {
	case op.Src:
		src = j.host.Range(0, n)
	case op.Dst:
		dst = j.host.Range(0, n)
	}
	return func() error { return devmem.Copy(j.s, dst, src) }
}
