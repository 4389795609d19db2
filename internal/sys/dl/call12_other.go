//go:build nocuda || android || purego || !linux || !amd64

package dl

import "runtime"

func (c *call12) run() uintptr { return uintptr(uint32(callAt(c[0], c[1:]))) }

func (c *call12) runWide() uintptr { return syscallN(c[0], c[1:]) }

func (c *call24) run() uintptr { return uintptr(uint32(callAt(c[0], c[1:]))) }

func (b *batch) run() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for i := range b.steps {
		if s := &b.steps[i]; s.after <= b.failed {
			if status := uint32(syscallN(s.addr, s.args[:])); status != 0 && i < b.failed {
				b.failed, b.status = i, uintptr(status)
			}
		}
	}
}
