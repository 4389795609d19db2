//go:build purego || !amd64

package hostmem

// Stage is Copy into memory that a device reads next.
func Stage(dst []byte, dstPitch int, src []byte, srcPitch, width, height int) {
	Copy(dst, dstPitch, src, srcPitch, width, height)
}

// Unstage is Copy out of memory that a device has written.
func Unstage(dst []byte, dstPitch int, src []byte, srcPitch, width, height int) {
	Copy(dst, dstPitch, src, srcPitch, width, height)
}

// Prefetch starts to bring runs of memory into the cache. It is no access, and so races with none.
func Prefetch([]byte, int, int, int) {}
