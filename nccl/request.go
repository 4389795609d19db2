package nccl

import (
	"cmp"
	"context"
	"reflect"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// A request is a call as the program made it.
type request struct {
	link.Signature
	goType   reflect.Type
	isNumber bool // goType is the signature's Type, or a pair of that
	dst, src core.Span
}

// describe fills in a new request. Returning one would copy it, which is a measurable part of a small call.
func describe[T any](r *request, kind link.Kind, dst, src devmem.Mem[T]) {
	r.Kind, r.Elem, r.goType = kind, elem.Size[T](), reflect.TypeFor[T]()
	r.Type, r.isNumber = numberType(r.goType)
	if kind != link.Send {
		r.dst = unwrap.Mem(dst)
	}
	if kind != link.Recv {
		r.src = unwrap.Mem(src)
	}
}

// enqueue makes a request, as the function that is named for its kind.
func enqueue[T any](ctx context.Context, s *driver.Stream, c *Comm, kind link.Kind, dst, src devmem.Mem[T], op Op, peer int) error {
	var r request
	describe(&r, kind, dst, src)
	r.Op, r.Peer = link.Op(op), peer
	if err := c.start(ctx, s, &r); err != nil {
		return c.result(s, "nccl."+kind.String(), err)
	}
	return nil
}

// checkStream refuses a stream on which c cannot work.
func (c *Comm) checkStream(s *driver.Stream) error {
	switch dev := s.Device(); {
	case !c.valid():
		return errNilComm
	case dev == nil:
		return (*core.Stream)(s).Check()
	case dev != c.dev:
		return errs.New(errs.WrongDevice, "the stream is on %v, but the communicator is %v", dev, c)
	case dev.Kind() != driver.KindCUDA:
		return (*core.Stream)(s).CheckNotCapturing("an emulated communicator's work")
	}
	return nil
}

// complete checks the request for a rank of c, drops the side that this rank lacks, and sets Len.
func (r *request) complete(c *Comm) error {
	if r.Kind.Reduces() {
		if err := r.checkReduction(); err != nil {
			return err
		}
	}
	role := "peer"
	if r.Kind.Collective() {
		role = "root"
	}
	if err := checkRank(role, r.Peer, c.size); err != nil {
		return err
	}
	switch elsewhere := r.Peer != c.rank; {
	case r.Kind == link.Send, r.Kind == link.Reduce && elsewhere:
		r.dst, r.Len = core.Span{}, r.src.Len
		return nil
	case r.Kind == link.Recv, r.Kind == link.Broadcast && elsewhere:
		r.src, r.Len = core.Span{}, r.dst.Len
		return nil
	}
	if dst, src := r.dst.Mem.Err(), r.src.Mem.Err(); dst != nil || src != nil {
		return cmp.Or(errs.In("dst", dst), errs.In("src", src))
	}
	if err := r.measure(c.size); err != nil {
		return err
	}
	return r.checkInPlace(c.rank)
}

// measure sets Len for a request with both sides, if their lengths agree.
func (r *request) measure(ranks int) error {
	dst, src := r.dst.Len, r.src.Len
	r.Len = min(dst, src)
	switch r.Kind {
	case link.AllGather:
		return checkBlocks("dst", dst, "src", src, ranks)
	case link.ReduceScatter:
		return checkBlocks("src", src, "dst", dst, ranks)
	case link.AllToAll:
		if r.Len /= ranks; dst == src && src%ranks != 0 {
			return errs.New(errs.Range, "%d elements do not make %d equal blocks, one for each rank", src, ranks)
		}
	}
	if dst != src {
		return errs.New(errs.Range, "dst has %d elements, src has %d", dst, src)
	}
	return nil
}

func checkBlocks(whole string, n int, block string, each, ranks int) error {
	if n%ranks != 0 || n/ranks != each {
		return errs.New(errs.Range, "%s has %d elements, want the %d of %s for each of %d ranks", whole, n, each, block, ranks)
	}
	return nil
}

// checkInPlace refuses sides that share memory in any way but the one that NCCL allows.
func (r *request) checkInPlace(rank int) error {
	if !r.dst.Mem.Overlaps(r.src.Mem) {
		return nil
	}
	dst, src, own := r.dst.Mem.Addr(), r.src.Mem.Addr(), uint64(rank*r.Bytes())
	allowed, rule := dst == src, "dst must be exactly src"
	switch r.Kind {
	case link.AllGather:
		allowed, rule = src == dst+own, "src must be exactly this rank's block of dst"
	case link.ReduceScatter:
		allowed, rule = dst == src+own, "dst must be exactly this rank's block of src"
	case link.AllToAll:
		return errs.New(errs.Overlap, "dst and src share memory")
	}
	if !allowed {
		return errs.New(errs.Overlap, "dst and src share memory; to work in place, %s", rule)
	}
	return nil
}
