package opstest

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/optable"
	"github.com/purecuda/purecuda/internal/unwrap"
)

// guardBytes lie on each side of dst. src has none after it, so that the emulator sees a read past its end.
const guardBytes = 256

// A Call is a case with its memory, which holds random bytes.
type Call struct {
	Case
	op                   *optable.Operation
	args                 *optable.Args
	dstBuffer, srcBuffer *devmem.Buffer[byte]
	dstBytes, srcBytes   []byte // what the buffers held at first
	dst                  core.Window
	// span is the row indices or the host's side of a transfer, if there is one.
	span     core.Window
	freeSpan func() error
}

// Prepare allocates the case's memory and fills it on s. The caller frees it.
func (c Case) Prepare(t require.TestingT, s *driver.Stream) *Call {
	call := &Call{Case: c, op: c.Spec.Op.Operation(), freeSpan: func() error { return nil }}
	call.dstBytes = noise(1, guardBytes+c.Dst.ByteOffset+c.Dst.Extent()+guardBytes)
	call.srcBytes = noise(2, c.Src.ByteOffset+c.Src.Extent())
	var dstErr, srcErr error
	call.dstBuffer, dstErr = devmem.Upload(s, call.dstBytes)
	call.srcBuffer, srcErr = devmem.Upload(s, call.srcBytes)
	require.NoError(t, errors.Join(dstErr, srcErr))
	call.dst = unwrap.Mem(call.dstBuffer).Mem.Sub(guardBytes+c.Dst.ByteOffset, c.Dst.Extent())
	dst, src := call.dst, unwrap.Mem(call.srcBuffer).Mem.Sub(c.Src.ByteOffset, c.Src.Extent())

	switch {
	case call.op.Indexed:
		call.newSpan(t, s, core.Pageable(elem.Bytes(c.Spec.Indices)))
	case call.op.Src == optable.HostRows:
		src = call.newSpan(t, s, src)
	case call.op.Dst == optable.HostRows:
		dst = call.newSpan(t, s, dst)
	}
	call.args = c.Args(dst, src.ReadOnly())
	if call.op.Indexed {
		call.args.Indices = core.Seal[devmem.Host[uint32]](core.Span{Mem: call.span, Len: c.Spec.A})
		if c.Spec.Memory == optable.Device {
			call.args.Indices = unwrap.Slice[uint32](core.Span{Mem: call.span, Len: c.Spec.A})
		}
	}
	return call
}

// newSpan makes the call's span, as a copy of from in the case's kind of memory.
func (c *Call) newSpan(t require.TestingT, s *driver.Stream, from core.Window) core.Window {
	switch c.Spec.Memory {
	case optable.Pageable:
		host := make([]byte, from.Size())
		c.span, c.freeSpan = core.Pageable(host), func() error { clear(host); return nil }
	case optable.Pinned:
		pinned, err := devmem.AllocPinned[byte](s.Device(), from.Size())
		require.NoError(t, err)
		c.span, c.freeSpan = unwrap.Span(pinned).Mem, pinned.Free
	case optable.Device:
		buffer, err := devmem.Alloc[byte](s, from.Size())
		require.NoError(t, err)
		c.span, c.freeSpan = unwrap.Mem(buffer).Mem, buffer.Free
	}
	c.freeSpan = sync.OnceValue(c.freeSpan)
	require.NoError(t, copyBytes(s, c.span, from))
	return c.span
}

func copyBytes(s *driver.Stream, dst, src core.Window) error {
	return core.Copy((*core.Stream)(s), core.ByteColumn(dst), core.ByteColumn(src))
}

// Enqueue calls the operation, and does nothing else.
func (c *Call) Enqueue(s *driver.Stream) error { return c.op.Call(s, c.args) }

// Free frees the memory.
func (c *Call) Free() error { return errors.Join(c.freeSpan(), c.dstBuffer.Free(), c.srcBuffer.Free()) }

// RequireSourceUnchanged checks that src's memory holds what it did at first.
func (c *Call) RequireSourceUnchanged(t require.TestingT, s *driver.Stream) {
	got, err := c.srcBuffer.Download(s)
	require.NoError(t, err, c.Case)
	require.True(t, bytes.Equal(c.srcBytes, got), "%v: src has changed", c.Case)
}

// Check makes the call on random bytes. All of dst's memory must then be what a plain loop makes of it.
func (c Case) Check(t require.TestingT, s *driver.Stream) {
	c.CheckWith(t, s, func(call func(*driver.Stream) error) error { return call(s) })
}

// CheckWith is Check, but leaves it to enqueue to make the call's work happen on s.
func (c Case) CheckWith(t require.TestingT, s *driver.Stream, enqueue func(call func(*driver.Stream) error) error) {
	call := c.Prepare(t, s)
	defer call.Free()
	require.NoError(t, enqueue(func(s *driver.Stream) error {
		err := call.Enqueue(s)
		if err == nil && call.op.Dst == optable.HostRows {
			err = copyBytes(s, call.dst, call.span)
		}
		return errors.Join(err, call.freeSpan()) // as early as the rules allow, so that a late use shows
	}), c)
	got, err := call.dstBuffer.Download(s)
	require.NoError(t, err, c)

	dstStart, source := guardBytes+c.Dst.ByteOffset, call.srcBytes[c.Src.ByteOffset:]
	switch call.op.Src {
	case optable.InPlace:
		source = call.dstBytes[dstStart:]
	case optable.None:
		source = call.args.Value[:]
	}
	want := bytes.Clone(call.dstBytes)
	c.Spec.Reference(optable.HostData{Strided: c.Dst.Strided, Bytes: want[dstStart:]}, optable.HostData{Strided: c.Src.Strided, Bytes: source})
	for at := range want {
		if got[at] != want[at] {
			require.Failf(t, "wrong result", "%v: byte %d from the start of dst is %#x, want %#x", c, at-dstStart, got[at], want[at])
		}
	}
}

func noise(seed byte, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // it cannot fail
	return data
}
