package bench

import (
	"context"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/cases"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/verify"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/ops"
)

// A job is a case with its memory.
type job struct {
	cases.Case
	plan     cases.Plan
	s        *driver.Stream
	src, dst devmem.Slice[byte]
	host     devmem.Host[byte] // stands in for the side that mirrored returns
	picks    *devmem.Buffer[uint32]
}

// mirrored returns the side that is on the host in a transfer. It is filled, and checked, in device memory.
func (j *job) mirrored() (block devmem.Slice[byte], ok bool) {
	switch j.Op {
	case cases.UploadRows:
		return j.src.Range(0, j.plan.Src.Block()), true
	case cases.DownloadRows:
		return j.dst.Range(0, j.plan.Dst.Block()), true
	}
	return block, false
}

// call returns a function that enqueues the operation.
func (j *job) call() func() error {
	s, dst, src := j.s, matrix(j.dst, j.plan.Dst), matrix(j.src, j.plan.Src)
	switch j.Op {
	case cases.Fill:
		var value element
		verify.Source.Read(elem.BytesOf(&value), 0)
		return func() error { return ops.Fill(s, dst, value) }
	case cases.Permute:
		dst, src := array(j.dst, j.plan.Dst, j.PermutedDims()), array(j.src, j.plan.Src, j.Dims)
		return func() error { return ops.Permute(s, dst, src, j.Axes...) }
	case cases.UploadRows:
		host := span(j.host, j.plan.Src)
		return func() error { return ops.UploadRows(s, dst, host) }
	case cases.DownloadRows:
		host := span(j.host, j.plan.Dst)
		return func() error { return ops.DownloadRows(s, host, src) }
	}
	return map[cases.Op]func() error{
		cases.BitReverse:        func() error { return ops.BitReverse(s, dst, src) },
		cases.BitReverseInPlace: func() error { return ops.BitReverse(s, dst, dst) },
		cases.Broadcast:         func() error { return ops.Broadcast(s, dst, src) },
		cases.Collapse:          func() error { return ops.Collapse(s, dst, src, j.A) },
		cases.Copy:              func() error { return ops.Copy(s, dst, src) },
		cases.Gather:            func() error { return ops.SelectRowsTransposed(s, dst, src, j.picks) },
		cases.Join:              func() error { return ops.Join(s, dst, src) },
		cases.Lift:              func() error { return ops.Lift(s, dst, j.A) },
		cases.Pad:               func() error { return ops.Pad(s, dst, src) },
		cases.RotatePad:         func() error { return ops.RotatePad(s, dst, src, j.A) },
		cases.Select:            func() error { return ops.SelectRows(s, dst, src, j.picks) },
		cases.Split:             func() error { return ops.Split(s, dst, src) },
		cases.Transpose:         func() error { return ops.Transpose(s, dst, src) },
		cases.TransposeInPlace:  func() error { _, err := ops.TransposeInPlace(s, dst); return err },
	}[j.Op]
}

// check makes the call once, and compares its result with the plan's.
func (j *job) check(ctx context.Context, call func() error) error {
	if err := call(); err != nil {
		return err
	}
	if err := j.s.SyncContext(ctx); err != nil {
		return err
	}
	if block, _ := j.mirrored(); j.Op == cases.DownloadRows {
		if err := devmem.Copy[byte](j.s, block, j.host); err != nil {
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
	switch j.Op {
	case cases.UploadRows:
		src = j.host.Range(0, n)
	case cases.DownloadRows:
		dst = j.host.Range(0, n)
	}
	return func() error { return devmem.Copy(j.s, dst, src) }
}
