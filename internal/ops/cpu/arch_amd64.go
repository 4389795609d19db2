//go:build !purego

package cpu

import "unsafe"

// Go has no way to emit these instructions, which make a transpose twice as fast. They need only SSE2, which every amd64 has.

var stripKernels = [...]stripKernel{1: {16, 8, strip1}, 2: {8, 8, strip2}, 4: {4, 4, strip4}}

//go:noescape
func strip1(dst unsafe.Pointer, dstPitch int, src unsafe.Pointer, srcPitch, steps int)

//go:noescape
func strip2(dst unsafe.Pointer, dstPitch int, src unsafe.Pointer, srcPitch, steps int)

//go:noescape
func strip4(dst unsafe.Pointer, dstPitch int, src unsafe.Pointer, srcPitch, steps int)

// prefetch starts to load b into the cache.
//
//go:noescape
func prefetch(b []byte)

// copyNonTemporal copies whole cache lines to dst, which starts on one, without reading or caching them.
//
//go:noescape
func copyNonTemporal(dst, src []byte)

// fence orders the non-temporal stores before all later writes.
func fence()
