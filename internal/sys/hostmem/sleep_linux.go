//go:build !purego && (amd64 || arm64)

package hostmem

import (
	"syscall"
	"time"
	"unsafe"
)

// Go's scheduler wakes idle threads one after the other, so that a dozen take a millisecond.
// Helpers therefore sleep on a futex, on which one call wakes them all.
var futex uint32

const futexWaitPrivate, futexWakePrivate = 128, 129

// The runtime promises to keep these two. Unlike syscall.Syscall they hand the processor to other goroutines at once.

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

// sleep blocks for up to that long, and reports whether wake has ended it.
//
//go:nosplit
//go:norace
//go:nocheckptr
func sleep(longest time.Duration) bool {
	timeout := syscall.NsecToTimespec(longest.Nanoseconds())
	entersyscallblock() // the stack must not grow until exitsyscall
	_, _, errno := syscall.RawSyscall6(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&futex)), futexWaitPrivate, 0, uintptr(unsafe.Pointer(&timeout)), 0, 0)
	exitsyscall()
	return errno == 0
}

// wake ends up to n calls of sleep, and returns how many it has.
func wake(n int) int {
	woken, _, errno := syscall.RawSyscall6(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&futex)), futexWakePrivate, uintptr(n), 0, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(woken)
}
