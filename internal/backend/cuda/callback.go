package cuda

import (
	"sync"
	"unsafe"

	"github.com/purecuda/purecuda/driver/cu"
)

// A process can make few C callbacks, so one serves all Go functions, and finds each by an address of its own.
var (
	callbacks    sync.Map // uintptr to *callback
	dispatchOnce = sync.OnceValue(func() cu.HostFn {
		return cu.NewHostFn(func(address uintptr) {
			if c, ok := callbacks.LoadAndDelete(address); ok {
				c.(*callback).f()
			}
		})
	})
)

type callback struct{ f func() }

// withCallback gives register a C function and its argument, which call f once unless register fails.
// The argument only identifies f: C never reads through it.
func withCallback(f func(), register func(fn cu.HostFn, data unsafe.Pointer) error) error {
	c := unsafe.Pointer(&callback{f})
	callbacks.Store(uintptr(c), (*callback)(c))
	err := register(dispatchOnce(), c)
	if err != nil {
		callbacks.Delete(uintptr(c))
	}
	return err
}
