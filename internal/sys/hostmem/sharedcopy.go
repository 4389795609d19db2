package hostmem

import (
	"runtime"
	"sync/atomic"
	"time"

	"github.com/purecuda/purecuda/internal/base/intmath"
)

// One core copies at a tenth of the rate of a GPU's bus, and waking another takes as long as copying 256 KiB.
// So the goroutine that owns a copy starts on it at once, and helpers join as they wake.
// They outlast the copy for a moment, in case another follows, and then end.
const (
	chunkBytes     = 32 << 10  // what a goroutine takes at a time
	bytesPerHelper = 128 << 10 // less is not worth waking one for
	mostHelpers    = 14
	linger         = 200 * time.Microsecond // a helper ends after this long without work
	yieldEvery     = 100 * time.Microsecond // and lets other goroutines run this often
)

// A SharedCopy is a [Copy] that is cut into chunks, which its owner and any helpers take in turn.
type SharedCopy struct {
	dst, src                []byte
	dstPitch, srcPitch      int
	width, height           int
	chunkWidth, chunkHeight int
	across, chunks          int // chunks in one run, and in all

	taken, copied atomic.Int64
	next          atomic.Pointer[SharedCopy] // the one that was started next; helpers follow this list
}

var (
	newest  atomic.Pointer[SharedCopy]
	helpers atomic.Int32 // that are running
	procs   = runtime.GOMAXPROCS(0)
)

func init() { newest.Store(new(SharedCopy)) }

// StartCopy offers a copy that is not empty to the helpers. The caller must Finish it.
func StartCopy(dst []byte, dstPitch int, src []byte, srcPitch, width, height int) *SharedCopy {
	c := &SharedCopy{dst: dst, src: src, dstPitch: dstPitch, srcPitch: srcPitch, width: width, height: height}
	c.chunkWidth, c.chunkHeight = min(width, chunkBytes), max(1, chunkBytes/width)
	c.across = intmath.CeilDiv(width, c.chunkWidth)
	c.chunks = c.across * intmath.CeilDiv(height, c.chunkHeight)
	newest.Swap(c).next.Store(c)
	return c
}

// Step copies one chunk. It reports false if all have been taken.
func (c *SharedCopy) Step() bool {
	if int(c.taken.Load()) >= c.chunks { // so that idle helpers only read
		return false
	}
	i := int(c.taken.Add(1) - 1)
	if i >= c.chunks {
		return false
	}
	x, y := i%c.across*c.chunkWidth, i/c.across*c.chunkHeight
	width, height := min(c.chunkWidth, c.width-x), min(c.chunkHeight, c.height-y)
	Copy(c.dst[y*c.dstPitch+x:], c.dstPitch, c.src[y*c.srcPitch+x:], c.srcPitch, width, height)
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

// Recruit sees to it that as many helpers run as a transfer of that many bytes is worth.
// It leaves a processor for each of the goroutines that own a transfer now.
func Recruit(bytes, owners int) {
	want := int32(min(bytes/bytesPerHelper-1, mostHelpers, procs-owners))
	for n := helpers.Load(); n < want; n = helpers.Load() {
		if helpers.CompareAndSwap(n, n+1) {
			go help(newest.Load())
		}
	}
}

// help works on c and all later copies, until there has been none for a while.
func help(c *SharedCopy) {
	defer helpers.Add(-1)
	start := time.Now()
	var worked, yielded time.Duration
	for {
		stepped := c.Step()
		if next := c.next.Load(); !stepped && next != nil {
			c = next
			continue
		}
		now := time.Since(start)
		if stepped {
			worked = now
		} else if now-worked > linger {
			return
		}
		if now-yielded > yieldEvery {
			runtime.Gosched()
			yielded = now
		}
	}
}
