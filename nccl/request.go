package nccl

import (
	"cmp"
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
	dst, src core.Span
}

func describe[T any](kind link.Kind, dst, src devmem.Mem[T]) request {
	r := request{Signature: link.Signature{Kind: kind, Elem: elem.Size[T]()}, goType: reflect.TypeFor[T](), dst: unwrap.Mem(dst), src: unwrap.Mem(src)}
	r.Type, _ = numberType(r.goType)
	return r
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
		if err := checkReduction(r.goType, r.Op); err != nil {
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
	if err := cmp.Or(errs.In("dst", r.dst.Mem.Err()), errs.In("src", r.src.Mem.Err()), r.measure(c.size)); err != nil {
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
