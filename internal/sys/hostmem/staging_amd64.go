//go:build !purego

package hostmem

import "github.com/purecuda/purecuda/internal/base/elem"

const lineBytes = 64

// Stage is Copy into memory that a device reads next. It leaves dst in the cache that all cores share:
// a GPU reads at half its speed from a core's own, and main memory has enough to do for src.
func Stage(dst []byte, dstPitch int, src []byte, srcPitch, width, height int) {
	copyByFours(demoteFourRuns, dst, dstPitch, src, srcPitch, width, height)
}

// Unstage is Copy out of memory that a device has written. It writes past the cache, and so need not read dst first.
func Unstage(dst []byte, dstPitch int, src []byte, srcPitch, width, height int) {
	copyByFours(streamFourRuns, dst, dstPitch, src, srcPitch, width, height)
	storeFence()
}

// Prefetch starts to bring runs of memory into the cache. It is no access, and so races with none.
func Prefetch(b []byte, pitch, width, height int) {
	for y := range height {
		prefetchRun(&b[y*pitch], width)
	}
}

// A fourRuns copies four runs. In dst they are whole cache lines, at least one.
type fourRuns func(dst *byte, dstPitch int, src *byte, srcPitch, width int)

// copyByFours is Copy of four runs at once, or of the quarters of one, since the processor prefetches only within a page.
func copyByFours(copyFour fourRuns, dst []byte, dstPitch int, src []byte, srcPitch, width, height int) {
	if width < 8*lineBytes {
		Copy(dst, dstPitch, src, srcPitch, width, height)
		return
	}
	y := 0
	for ; y+4 <= height && dstPitch%lineBytes == 0; y += 4 {
		to, from := dst[y*dstPitch:][:3*dstPitch+width], src[y*srcPitch:][:3*srcPitch+width]
		head := int(-elem.Address(to) % lineBytes)
		end := head + (width-head)/lineBytes*lineBytes
		Copy(to, dstPitch, from, srcPitch, head, 4)
		copyFour(&to[head], dstPitch, &from[head], srcPitch, end-head)
		Copy(to[end:], dstPitch, from[end:], srcPitch, width-end, 4)
	}
	for ; y < height; y++ {
		to, from := dst[y*dstPitch:][:width], src[y*srcPitch:][:width]
		head := int(-elem.Address(to) % lineBytes)
		quarter := (width - head) / (4 * lineBytes) * lineBytes
		copy(to[:head], from)
		copyFour(&to[head], quarter, &from[head], quarter, quarter)
		copy(to[head+4*quarter:], from[head+4*quarter:])
	}
}

func demoteFourRuns(dst *byte, dstPitch int, src *byte, srcPitch, width int)

func streamFourRuns(dst *byte, dstPitch int, src *byte, srcPitch, width int)

//go:noescape
func prefetchRun(run *byte, width int)

// storeFence makes the non-temporal stores so far visible before any later store.
func storeFence()
