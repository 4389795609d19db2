package hostmem

import "runtime"

// OwnedByGo reports whether p points into Go's heap or to a package variable, and not into memory from C or mmap.
func OwnedByGo(p *byte) (owned bool) {
	// AddCleanup panics for foreign memory, and nothing else in the runtime tells.
	defer func() { owned = recover() == nil }()
	runtime.AddCleanup(p, func(struct{}) {}, struct{}{}).Stop()
	return true
}
