package nccl

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// Split returns a new communicator of the ranks that give the same color, ordered by key and then by their rank in c.
// All ranks of c call it; one that gives a negative color joins none, and gets nil.
// The two communicators fail and close independently.
func (c *Comm) Split(ctx context.Context, color, key int) (*Comm, error) {
	const call = "Comm.Split"
	if err := checkWait(ctx); err != nil {
		return nil, errs.In(call, err)
	}
	child, err := c.split(ctx, color, key)
	return child, errs.In(call, err)
}

// splitArgs is what one rank gives to Split.
type splitArgs struct{ Color, Key, Rank int64 }

// split has the ranks agree over c and then join anew. That way a context can end every stage, which it could not
// in NCCL's own split of a communicator that blocks.
func (c *Comm) split(ctx context.Context, color, key int) (*Comm, error) {
	id, rank, size, err := c.agreeOnSplit(ctx, color, key)
	if err != nil || color < 0 {
		return nil, err
	}
	return join(ctx, c.dev, id, rank, size)
}

// agreeOnSplit returns what this rank joins its new communicator with, unless color is negative.
func (c *Comm) agreeOnSplit(ctx context.Context, color, key int) (id ID, rank, size int, err error) {
	if err := c.beginSteps(); err != nil {
		return id, 0, 0, err
	}
	defer c.endSteps()
	mine := splitArgs{int64(color), int64(key), int64(c.rank)}
	members, err := gatherValues(ctx, c, mine)
	if err != nil {
		return id, 0, 0, err
	}
	members = slices.DeleteFunc(members, func(other splitArgs) bool { return other.Color != mine.Color })
	slices.SortStableFunc(members, func(a, b splitArgs) int { return cmp.Compare(a.Key, b.Key) })
	rank = slices.Index(members, mine)

	var idErr error // the others must not be left waiting for a rank that has no ID to give
	if color >= 0 && rank == 0 {
		id, idErr = newID(c.dev, c.transport)
	}
	ids, err := gatherValues(ctx, c, id.raw)
	if err := cmp.Or(idErr, err); err != nil || color < 0 {
		return id, 0, 0, err
	}
	if id = (ID{c.transport, ids[members[0].Rank]}); id.raw == (link.ID{}) {
		return id, 0, 0, errors.New("the first rank of this color could not make an ID")
	}
	return id, rank, len(members), nil
}

// gatherValues returns the value of every rank.
func gatherValues[T any](ctx context.Context, c *Comm, value T) (all []T, err error) {
	all = make([]T, c.size)
	all[c.rank] = value
	err = (*core.Device)(c.dev).WithStream(func(private *core.Stream) (err error) {
		s := (*driver.Stream)(private)
		buffer, err := devmem.Upload(s, all)
		if err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, buffer.Free()) }()
		var gather request
		describe[T](&gather, link.AllGather, buffer, buffer.Range(c.rank, c.rank+1))
		gather.Purpose = "Split"
		if err := c.start(ctx, s, &gather); err != nil {
			return err
		}
		if err := c.outcome(ctx, private.Sync(ctx)); err != nil {
			return err
		}
		return buffer.CopyTo(s, all)
	})
	return all, err
}
