//go:build nocuda || android || purego || !linux || !amd64

package dl

func (c *call12) run() uintptr { return uintptr(uint32(callAt(c[0], c[1:]))) }

func (c *call12) runWide() uintptr { return syscallN(c[0], c[1:]) }

func (c *call24) run() uintptr { return uintptr(uint32(callAt(c[0], c[1:]))) }
