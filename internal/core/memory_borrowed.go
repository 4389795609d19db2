package core

import (
	"github.com/purecuda/purecuda/internal/backend"
)

// Borrow wraps device memory that another library owns.
// release, if not nil, is called on another goroutine once the memory is freed and its work has ended.
func (d *Device) Borrow(addr uint64, size int, release func()) (*Alloc, error) {
	if err := d.Start(); err != nil {
		return nil, err
	}
	if size > 0 {
		if err := d.be.CheckRange(addr, size); err != nil {
			return nil, err
		}
	}
	return d.newBorrowed(addr, size, func(r *resource) error {
		r.afterUsers(backend.BackgroundThenNotify, func(ended bool) {
			if ended && release != nil {
				go release() // it is the program's, and may call anything
			}
			r.finish()
		})
		return nil
	}), nil
}

func (d *Device) newBorrowed(addr uint64, size int, dispose func(*resource) error) *Alloc {
	a := &Alloc{addr: addr, size: size, kind: Borrowed}
	a.register(&resource{dev: d, dispose: dispose}, false)
	return a
}
