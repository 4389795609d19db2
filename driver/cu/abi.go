package cu

import "github.com/purecuda/purecuda/internal/sys/dl"

// NewHostFn returns a C function that runs fn, for [LaunchHostFunc] and host nodes.
// fn runs on a thread of the driver's and must not call CUDA.
//
// A process can make only about a thousand and none is ever freed, so make one
// for each purpose and tell its uses apart by userData.
func NewHostFn(fn func(userData uintptr)) HostFn {
	if fn == nil {
		return 0
	}
	return HostFn(dl.NewCallback(fn))
}

// word is l as it travels by value: in one integer register, on every supported system.
func (l MemLocation) word() uintptr {
	return uintptr(uint64(uint32(l.Type)) | uint64(uint32(l.Id))<<32)
}
