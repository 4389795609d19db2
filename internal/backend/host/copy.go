package host

import (
	"github.com/purecuda/purecuda/internal/backend"
	"github.com/purecuda/purecuda/internal/base/byteset"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// A copySide is one side of a copy: runs of bytes in a region, or in pageable memory.
type copySide struct {
	region               *region
	pageable             []byte
	off                  int
	width, height, pitch int
}

func (d *Device) copySide(s backend.Side, width, height int) (b copySide, err error) {
	b = copySide{pageable: s.Host, width: width, height: height, pitch: s.Pitch}
	if s.Addr != 0 {
		b.region, b.off, err = d.span(s.Addr, b.extent())
	}
	return b, err
}

func (b copySide) extent() int { return (b.height-1)*b.pitch + b.width }

func (b copySide) bytes() []byte {
	if b.region == nil {
		return b.pageable
	}
	return b.region.bytes()[b.off:][:b.extent()]
}

// move returns work that reads the sides after the first, and writes that.
func (d *Device) move(what string, do func(), sides ...copySide) *work {
	w := &work{what: what}
	for _, b := range sides {
		if b.region != nil {
			w.needs = append(w.needs, b.region)
		}
	}
	w.run = func() (touched []access, _ *backend.Error) {
		if err := d.checkLive(w); err != nil {
			return nil, err
		}
		do()
		kind := writes
		for _, b := range sides {
			if d.strict && b.region != nil && !b.region.internal {
				touched = append(touched, b.access(kind))
			}
			kind = reads
		}
		return touched, nil
	}
	return w
}

// checkLive finds borrowed memory that its owner freed too early.
func (d *Device) checkLive(w *work) *backend.Error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, r := range w.needs {
		if r.freed {
			return failure(backend.IllegalAddress, "%s (from %v) uses %s, which were freed", w.what, w.from, r.describe())
		}
	}
	return nil
}

func (b copySide) access(kind accessKind) access {
	a := access{region: b.region, kind: kind, bytes: new(byteset.Set), start: b.off, end: b.off + b.extent()}
	for i := range b.height {
		a.bytes.Add(uint64(b.off+i*b.pitch), uint64(b.width))
	}
	return a
}

func (d *Device) Copy(handle backend.Stream, t backend.Transfer) error {
	return d.call(d.with(handle, func(s *stream) error {
		dst, err := d.copySide(t.Dst, t.Width, t.Height)
		if err != nil {
			return err
		}
		src, err := d.copySide(t.Src, t.Width, t.Height)
		if err != nil {
			return err
		}
		s.submit(d.move("a copy", func() {
			hostmem.CopyParallel(dst.bytes(), dst.pitch, src.bytes(), src.pitch, t.Width, t.Height)
		}, dst, src))
		return nil
	}))
}

func (d *Device) Zero(handle backend.Stream, addr uint64, size int) error {
	return d.call(d.with(handle, func(s *stream) error {
		dst, err := d.copySide(backend.Side{Addr: addr}, size, 1)
		if err == nil {
			s.submit(d.move("zeroing", dst.zero, dst))
		}
		return err
	}))
}

func (b copySide) zero() {
	r, fresh := b.region, false
	if b.width == r.size {
		r.once.Do(func() { r.data, fresh = hostmem.Aligned(r.size), true })
	}
	if !fresh {
		clear(b.bytes())
	}
}
