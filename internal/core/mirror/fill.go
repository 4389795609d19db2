package mirror

import (
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/sys/hostmem"
)

// A fill is contents that are one value over and over, and then zeros. It never changes.
type fill struct {
	value []byte
	size  int // the bytes that the value covers
}

// toHost writes the contents from byte off on, where an element starts, to dst.
func (f *fill) toHost(dst []byte, off int) {
	covered := min(max(f.size-off, 0), len(dst))
	clear(dst[covered:])
	hostmem.Repeat(dst[:covered], copy(dst[:covered], f.value))
}

// toDevice uploads a few values and doubles them on the device, which takes no kernel.
func (f *fill) toDevice(s *core.Stream, dst core.Window) error {
	const seedBytes = 64 << 10
	if err := core.Zero(s, dst.Sub(f.size, dst.Size()-f.size)); err != nil || f.size == 0 {
		return err
	}
	seed := make([]byte, min(f.size, (seedBytes/len(f.value)+1)*len(f.value)))
	f.toHost(seed, 0)
	err := move(s, dst.Sub(0, len(seed)), core.Pageable(seed))
	for done := len(seed); done < f.size && err == nil; done *= 2 {
		n := min(done, f.size-done)
		err = move(s, dst.Sub(done, n), dst.Sub(0, n))
	}
	return err
}
