// Package hostmem makes and moves large amounts of host memory.
package hostmem

import (
	"cmp"
	"math"
	"runtime"
	"sync"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/base/errs"
)

// Total returns the size of the machine's memory in bytes.
var Total = sync.OnceValue(func() int {
	if n := physical(); n > 0 {
		return n
	}
	return min(1<<40, math.MaxInt) // unknown
})

// Make is make for n elements, but refuses a size for which make would end the process.
func Make[T any](n int) ([]T, error) {
	size, err := elem.SizeOf[T](n)
	if err := cmp.Or(err, fits(size)); err != nil {
		return nil, err
	}
	return make([]T, n), nil
}

// MakeAligned is Make for bytes that may be used as any type.
func MakeAligned(size int) ([]byte, error) {
	if err := fits(size); err != nil {
		return nil, err
	}
	return Aligned(size), nil
}

func fits(size int) error {
	if size > Total() {
		return errs.New(errs.OutOfMemory, "cannot make a slice of %s: the host has %s", errs.Bytes(size), errs.Bytes(Total()))
	}
	return nil
}

// Aligned returns size zero bytes that start on a cache line.
func Aligned(size int) []byte {
	const line = 64
	b := make([]byte, size+line)
	skip := int(-elem.Address(b) % line)
	return b[skip : skip+size : skip+size]
}

// Repeat fills b with copies of its first n bytes.
func Repeat(b []byte, n int) {
	const cached = 32 << 10 // stop doubling here, so that the source stays in cache
	for done := n; done < len(b); {
		if n < cached {
			n = done
		}
		done += copy(b[done:], b[:n])
	}
}

// Copy copies height runs of width bytes, which lie a pitch apart on each side.
func Copy(dst []byte, dstPitch int, src []byte, srcPitch, width, height int) {
	for i := range height {
		copy(dst[i*dstPitch:][:width], src[i*srcPitch:][:width])
	}
}

// CopyParallel is Copy on as many cores as the size is worth.
func CopyParallel(dst []byte, dstPitch int, src []byte, srcPitch, width, height int) {
	const worthwhile = 1 << 20
	parts := min(runtime.GOMAXPROCS(0), width*height/worthwhile)
	if parts < 2 {
		Copy(dst, dstPitch, src, srcPitch, width, height)
		return
	}
	var wg sync.WaitGroup
	for p := range parts {
		wg.Go(func() {
			if height >= 4*parts {
				from, to := height*p/parts, height*(p+1)/parts
				Copy(dst[from*dstPitch:], dstPitch, src[from*srcPitch:], srcPitch, width, to-from)
				return
			}
			from, to := width*p/parts, width*(p+1)/parts
			Copy(dst[from:], dstPitch, src[from:], srcPitch, to-from, height)
		})
	}
	wg.Wait()
}
