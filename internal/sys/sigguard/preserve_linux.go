//go:build amd64 || arm64

package sigguard

import (
	"structs"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// action is the kernel's struct sigaction, which is the same on amd64 and arm64.
type action struct {
	_                              structs.HostLayout
	handler, flags, restorer, mask uint64
}

const saOnStack = 0x08000000

// sigaction sets and gets a signal's action. Either may be nil. It cannot fail for a signal that can be caught.
func sigaction(signal unix.Signal, set, get *action) {
	const maskBytes = 8
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), maskBytes, 0, 0)
}

// signals are those that NVRTC changes.
var signals = [...]unix.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGXFSZ}

var saved struct {
	sync.Mutex
	calls   int                  // of Preserve, under way
	actions [len(signals)]action // from before the first of those
}

// Preserve calls f, and then restores each action that had SA_ONSTACK and has lost it.
// The Go runtime sets that flag on whatever it installs, so a change made by os/signal stays.
func Preserve(f func()) {
	saved.Lock()
	if saved.calls++; saved.calls == 1 {
		for i, signal := range signals {
			sigaction(signal, nil, &saved.actions[i])
		}
	}
	saved.Unlock()
	defer restore()
	f()
}

func restore() {
	saved.Lock()
	defer saved.Unlock()
	saved.calls--
	for i, signal := range signals {
		var now action
		if sigaction(signal, nil, &now); saved.actions[i].flags&^now.flags&saOnStack != 0 {
			sigaction(signal, &saved.actions[i], nil)
		}
	}
}
