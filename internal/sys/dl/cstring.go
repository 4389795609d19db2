package dl

import "unsafe"

// CString returns a NUL-terminated copy of s in Go memory.
// C sees s only up to its first NUL, so callers refuse one that matters.
func CString(s string) *byte {
	b := make([]byte, len(s)+1)
	copy(b, s)
	return &b[0]
}

// GoString returns a copy of the NUL-terminated string at p, or "" for nil.
func GoString(p *byte) string {
	if p == nil {
		return ""
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}

// StringAt is [GoString] for the address of C memory, as a call returns it.
func StringAt(addr uintptr) string {
	return GoString(*(**byte)(unsafe.Pointer(&addr)))
}
