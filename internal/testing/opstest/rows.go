package opstest

import (
	"cmp"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/ops"
)

// A Memory is a kind of span.
type Memory string

// The kinds of span.
const (
	Plain  Memory = "plain"
	Pinned Memory = "pinned"
	Device Memory = "device"
)

// lend gives use a span of that kind and of v's size, and takes it away as soon as the rules allow.
func (kind Memory) lend(s *driver.Stream, v view, use func(span devmem.Span[Element], bytes core.Matrix) error) error {
	n, size := v.Dims[0]*v.Dims[1], v.mem.Size()
	over := func(w core.Window) error {
		return use(core.Seal[devmem.Host[Element]](core.Span{Mem: w, Len: n}), core.ByteColumn(w))
	}
	switch kind {
	case Plain:
		host := make([]byte, size)
		defer clear(host)
		return over(core.Pageable(host))
	case Pinned:
		pinned, err := devmem.AllocPinned[byte](s.Device(), size)
		if err != nil {
			return err
		}
		return cmp.Or(over(unwrap.Span(pinned).Mem), pinned.Free())
	}
	buffer, err := devmem.Alloc[byte](s, size)
	if err != nil {
		return err
	}
	return cmp.Or(over(unwrap.Mem(buffer).Mem), buffer.Free())
}

// UploadRows is a case of ops.UploadRows; rows and cols are dst's.
func (u Setup) UploadRows(rows, cols int, host Memory) Case {
	u.Src.Gap = 0
	c := u.Transpose(cols, rows)
	c.Name = "UploadRows from " + string(host)
	c.call = func(s *driver.Stream, dst, src view) error {
		return host.lend(s, src, func(span devmem.Span[Element], bytes core.Matrix) error {
			return cmp.Or(core.Copy((*core.Stream)(s), bytes, core.ByteColumn(src.mem)), ops.UploadRows(s, dst.matrix(), span))
		})
	}
	return c
}

// DownloadRows is a case of ops.DownloadRows.
func (u Setup) DownloadRows(rows, cols int, host Memory) Case {
	u.Dst.Gap = 0
	c := u.Transpose(rows, cols)
	c.Name = "DownloadRows to " + string(host)
	c.call = func(s *driver.Stream, dst, src view) error {
		return host.lend(s, dst, func(span devmem.Span[Element], bytes core.Matrix) error {
			return cmp.Or(ops.DownloadRows(s, span, src.matrix()), core.Copy((*core.Stream)(s), core.ByteColumn(dst.mem), bytes))
		})
	}
	return c
}
