package hostmem

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/purecuda/purecuda/internal/base/intmath"
)

const chunkBytes = 16 << 10 // what a goroutine takes at a time

// A CopyFunc is [Copy], [Stage] or [Unstage].
type CopyFunc func(dst []byte, dstPitch int, src []byte, srcPitch, width, height int)

// A SharedCopy is a [Copy] that is cut into chunks, which its owner and any helpers take in turn.
type SharedCopy struct {
	copyChunk               CopyFunc
	dst, src                []byte
	dstPitch, srcPitch      int
	width, height           int
	chunkWidth, chunkHeight int
	across, chunks          int // chunks in one run, and in all

	taken, copied atomic.Int64
	next          atomic.Pointer[SharedCopy] // the one that was started next
}

// The copies form a list, which is never empty. Those before oldest have no chunks left.
var oldest, newest atomic.Pointer[SharedCopy]

func init() {
	newest.Store(new(SharedCopy))
	oldest.Store(newest.Load())
}

// firstOpen returns the oldest copy that has chunks left, or nil.
func firstOpen() *SharedCopy {
	for {
		c := oldest.Load()
		if int(c.taken.Load()) < c.chunks {
			return c
		}
		next := c.next.Load()
		if next == nil {
			return nil
		}
		oldest.CompareAndSwap(c, next)
	}
}

// StartCopy offers a copy that is not empty to the helpers. The caller must Finish it.
func StartCopy(f CopyFunc, dst []byte, dstPitch int, src []byte, srcPitch, width, height int) *SharedCopy {
	c := &SharedCopy{copyChunk: f, dst: dst, src: src, dstPitch: dstPitch, srcPitch: srcPitch, width: width, height: height}
	c.chunkWidth, c.chunkHeight = min(width, chunkBytes), max(1, chunkBytes/width)
	c.across = intmath.CeilDiv(width, c.chunkWidth)
	c.chunks = c.across * intmath.CeilDiv(height, c.chunkHeight)
	newest.Swap(c).next.Store(c)
	firstOpen() // keeps the list short when there are no helpers
	return c
}

// Step copies one chunk. It reports false if all have been taken.
func (c *SharedCopy) Step() bool {
	i := int(c.taken.Add(1) - 1)
	if i >= c.chunks {
		return false
	}
	x, y := i%c.across*c.chunkWidth, i/c.across*c.chunkHeight
	width, height := min(c.chunkWidth, c.width-x), min(c.chunkHeight, c.height-y)
	c.copyChunk(c.dst[y*c.dstPitch+x:], c.dstPitch, c.src[y*c.srcPitch+x:], c.srcPitch, width, height)
	c.copied.Add(1)
	return true
}

// Done reports whether all chunks have been copied.
func (c *SharedCopy) Done() bool { return int(c.copied.Load()) == c.chunks }

// Finish copies the chunks that are left, and waits for those that helpers have. Nothing touches the memory afterwards.
func (c *SharedCopy) Finish() {
	for c.Step() {
	}
	if !c.Done() {
		for start := time.Now(); !c.Done(); {
			if time.Since(start) > yieldEvery { // the helper has lost its processor
				runtime.Gosched()
			}
		}
	}
	c.dst, c.src = nil, nil // the list must not keep them alive
}
