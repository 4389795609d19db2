// Package bench checks a case's result, and then times the case and its floor.
package bench

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/cases"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/results"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/optable/verify"
)

// The method: after the warm-up calls, the median of the rounds, each of which ends in one sync.
const (
	warmUps = 2
	Rounds  = 5
	Calls   = 10 // in a round, by default
)

// A Runner runs cases one after another, and keeps their memory for the next.
type Runner struct {
	stream   *driver.Stream
	calls    int
	src, dst *devmem.Buffer[byte]
	pinned   *devmem.Pinned[byte]
	plain    []byte
}

// NewRunner returns a runner that makes that many calls in a round.
func NewRunner(dev *driver.Device, calls int) *Runner {
	return &Runner{stream: dev.Stream(), calls: calls}
}

// Close frees the memory.
func (r *Runner) Close() error {
	var err error
	if r.pinned != nil {
		err, r.pinned = r.pinned.Free(), nil
	}
	return errors.Join(err, release(&r.src), release(&r.dst))
}

// Run times a case whose result is right. Otherwise the error matches verify.ErrWrong.
func (r *Runner) Run(ctx context.Context, c cases.Case) (t results.Result, err error) {
	if c.IsAlgorithm() {
		t, err = r.runAlgorithm(ctx, c)
	} else {
		t, err = r.runOperation(ctx, c.Case)
	}
	t.Name = c.Name
	return t, err
}

func (r *Runner) runOperation(ctx context.Context, c optable.Case) (t results.Result, err error) {
	plan, err := c.Plan()
	if err != nil {
		return t, err
	}
	j := job{s: r.stream, Case: c, plan: plan}
	if err := r.prepare(&j); err != nil {
		return t, err
	}
	if c.Op.Operation().Indexed {
		j.plan.Result.Indices = randomRows(c.A, c.Choices())
		if j.indices, err = devmem.Upload(j.s, j.plan.Result.Indices); err != nil {
			return t, err
		}
		defer func() { err = cmp.Or(err, j.indices.Free()) }()
	}
	call := j.call()
	if err := j.check(ctx, call); err != nil {
		return t, err
	}
	return r.timeBoth(ctx, call, j.floor())
}

// timeBoth times the floor's copy, and then the call.
func (r *Runner) timeBoth(ctx context.Context, call, floorCopy func() error) (t results.Result, err error) {
	floor, err := r.time(ctx, floorCopy)
	if err != nil {
		return t, err
	}
	if t.Micros, err = r.time(ctx, call); err == nil {
		t.Floor = floor
	}
	return t, err
}

// prepare finds the job's memory, and fills it with the patterns.
func (r *Runner) prepare(j *job) (err error) {
	srcBytes, dstBytes := j.plan.Src.BufferSize(), j.plan.Dst.BufferSize()
	if err := r.reserve(max(srcBytes, j.floorBytes()), max(dstBytes, j.floorBytes())); err != nil {
		return err
	}
	j.src, j.dst = r.src.Slice(), r.dst.Slice()
	// The floor copies from the source too, and zeros might move faster than data.
	if err := verify.Source.Fill(j.s, j.src.Range(0, max(srcBytes, j.floorBytes()&^7))); err != nil {
		return err
	}
	if err := verify.Poison.Fill(j.s, j.dst.Range(0, dstBytes)); err != nil {
		return err
	}
	if !j.Op.Operation().IsTransfer() {
		return nil
	}
	if j.host, err = r.hostMemory(j.hostSide().Len(), j.A == 1); err != nil {
		return err
	}
	return devmem.Copy[byte](j.s, j.host, j.hostSide())
}

// time returns the microseconds that one call takes.
func (r *Runner) time(ctx context.Context, call func() error) (float64, error) {
	if err := r.repeat(ctx, min(warmUps, r.calls), call); err != nil {
		return 0, err
	}
	var micros [Rounds]float64
	for i := range micros {
		start := time.Now()
		if err := r.repeat(ctx, r.calls, call); err != nil {
			return 0, err
		}
		elapsed := max(time.Since(start), time.Nanosecond) // a coarse clock may not have moved
		micros[i] = float64(elapsed) / float64(time.Microsecond) / float64(r.calls)
	}
	slices.Sort(micros[:])
	return micros[Rounds/2], nil
}

func (r *Runner) repeat(ctx context.Context, n int, call func() error) error {
	for range n {
		if err := errors.Join(ctx.Err(), call()); err != nil {
			return err
		}
	}
	return r.stream.Sync() // SyncContext polls, which would add to the time
}

func randomRows(n, rows int) []uint32 {
	return optable.Rand{Rand: rand.New(rand.NewPCG(uint64(n), uint64(rows)))}.Indices(n, rows)
}
