package bench

import (
	"errors"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// reserve makes the two buffers at least that large.
func (r *Runner) reserve(src, dst int) error {
	grow := func() error {
		if err := r.grow(&r.src, src); err != nil {
			return err
		}
		return r.grow(&r.dst, dst)
	}
	if err := grow(); !errors.Is(err, driver.ErrOutOfMemory) {
		return err
	}
	// The other buffer may be larger than this case needs.
	if err := r.Close(); err != nil {
		return err
	}
	return grow()
}

func (r *Runner) grow(b **devmem.Buffer[byte], size int) (err error) {
	if (*b).Len() >= size {
		return nil
	}
	if err := release(b); err != nil {
		return err
	}
	*b, err = devmem.AllocUninit[byte](r.stream, size)
	return err
}

func release(b **devmem.Buffer[byte]) (err error) {
	if *b != nil {
		err, *b = (*b).Free(), nil
	}
	return err
}

// plainMemory returns a Go slice of size bytes.
func (r *Runner) plainMemory(size int) (_ []byte, err error) {
	if len(r.plain) < size {
		r.plain = nil // so that the collector can take it first
		if r.plain, err = hostmem.Make[byte](size); err != nil {
			return nil, err
		}
	}
	return r.plain[:size], nil
}

// hostMemory returns size bytes of a plain Go slice, or of pinned memory.
func (r *Runner) hostMemory(size int, pageable bool) (none devmem.Host[byte], err error) {
	if pageable {
		host, err := r.plainMemory(size)
		return devmem.HostOf(host), err
	}
	if r.pinned != nil && r.pinned.Len() < size {
		err, r.pinned = r.pinned.Free(), nil
	}
	if r.pinned == nil && err == nil {
		r.pinned, err = devmem.AllocPinned[byte](r.stream.Device(), size)
	}
	if err != nil {
		return none, err
	}
	return r.pinned.Span().Range(0, size), nil
}
