package interp

import "unsafe"

// This file holds every access to a kernel's memory. CUDA lets blocks race in ways
// that Go does not, such as all storing the same value, so these functions are
// hidden from Go's race detector. They assume a little-endian host.

type word interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | uint64
}

// peek returns the size bytes at an offset, where size is 1, 2, 4 or 8.
//
//go:norace
func peek(data []byte, offset uint64, size int) uint64 {
	_ = data[offset+uint64(size)-1]
	switch p := unsafe.Pointer(&data[offset]); size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	default:
		return *(*uint64)(p)
	}
}

// poke is the inverse of peek.
//
//go:norace
func poke(data []byte, offset uint64, size int, x uint64) {
	_ = data[offset+uint64(size)-1]
	switch p := unsafe.Pointer(&data[offset]); size {
	case 1:
		*(*uint8)(p) = uint8(x)
	case 2:
		*(*uint16)(p) = uint16(x)
	case 4:
		*(*uint32)(p) = uint32(x)
	default:
		*(*uint64)(p) = x
	}
}

// mover moves one element between a register and each lane's place, skip bytes
// in. It relies on locate's check of the bounds.
type mover func(v *vec, p *place, skip int)

//go:norace
func gather[T word](v *vec, p *place, skip int) {
	base := unsafe.Pointer(&p.data[skip])
	if p.lanes == allLanes {
		for i := range v {
			v[i] = uint64(*(*T)(unsafe.Add(base, p.offsets[i])))
		}
		return
	}
	for m := p.lanes; m != 0; m = m.rest() {
		v[m.first()] = uint64(*(*T)(unsafe.Add(base, p.offsets[m.first()])))
	}
}

//go:norace
func scatter[T word](v *vec, p *place, skip int) {
	base := unsafe.Pointer(&p.data[skip])
	if p.lanes == allLanes {
		for i := range v {
			*(*T)(unsafe.Add(base, p.offsets[i])) = T(v[i])
		}
		return
	}
	for m := p.lanes; m != 0; m = m.rest() {
		*(*T)(unsafe.Add(base, p.offsets[m.first()])) = T(v[m.first()])
	}
}

// join returns the bits that are set in the element of any lane.
func join[T uint8 | uint16 | uint32 | uint64](data []byte, p *place) uint64 {
	var all T
	base := unsafe.Pointer(&data[0])
	if p.lanes == allLanes {
		for _, offset := range &p.offsets {
			all |= *(*T)(unsafe.Add(base, offset))
		}
		return uint64(all)
	}
	for m := p.lanes; m != 0; m = m.rest() {
		all |= *(*T)(unsafe.Add(base, p.offsets[m.first()]))
	}
	return uint64(all)
}

var (
	joinLanes    = [...]func([]byte, *place) uint64{1: join[uint8], 2: join[uint16], 4: join[uint32], 8: join[uint64]}
	gatherSigned = map[int]mover{1: gather[int8], 2: gather[int16], 4: gather[int32], 8: gather[uint64]}
	gatherBits   = map[int]mover{1: gather[uint8], 2: gather[uint16], 4: gather[uint32], 8: gather[uint64]}
	scatterBits  = map[int]mover{1: scatter[uint8], 2: scatter[uint16], 4: scatter[uint32], 8: scatter[uint64]}
)
