package copybench

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/cu"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

type word = uint32

const (
	wordBytes = 4
	// A strided copy moves runs of 2 KiB, which lie 2.5 KiB apart on both sides.
	runWords, strideWords = 512, 640
	// rowWords is the length of a row for UploadRows and DownloadRows.
	rowWords = 64
)

// A rig is three arenas of one size, far larger than the CPU's cache. Each copy takes the next part of them.
type rig struct {
	plain   []word
	pinned  *devmem.Pinned[word]
	device  *devmem.Buffer[word]
	scratch *devmem.Buffer[word] // for the rows that the driver copies
	streams []*driver.Stream
	next    int
}

func newRig(b *testing.B, dev *driver.Device, mostBytes, streams int) *rig {
	n := mostBytes / wordBytes / runWords * strideWords
	r := &rig{plain: Must(devmem.HostFilled(n, word(0x01020304))), pinned: Keep(b, Must(devmem.AllocPinned[word](dev, n)))}
	for range streams {
		r.streams = append(r.streams, Stream(b, dev))
	}
	r.device = Upload(b, r.streams[0], r.plain)
	r.scratch = Alloc[word](b, r.streams[0], n)
	require.NoError(b, r.streams[0].Sync())
	return r
}

// A copier copies n words, from offset at of the arenas on.
type copier func(s *driver.Stream, at, n int) error

func (r *rig) host(pinned bool, from, to int) devmem.Span[word] {
	if pinned {
		return r.pinned.Range(from, to)
	}
	return devmem.HostOf(r.plain[from:to])
}

func (r *rig) dense(up, pinned bool) copier {
	return func(s *driver.Stream, at, n int) error {
		if up {
			return devmem.Copy[word](s, r.device.Range(at, at+n), r.host(pinned, at, at+n))
		}
		return devmem.Copy[word](s, r.host(pinned, at, at+n), r.device.Range(at, at+n))
	}
}

func (r *rig) strided(up, pinned bool) copier {
	return func(s *driver.Stream, at, n int) error {
		end := at + n/runWords*strideWords
		m := Must(views.NewMatrixStride[word](r.device.Range(at, end), runWords, n/runWords, strideWords))
		if up {
			return m.CopyFromSpan(s, r.host(pinned, at, end), strideWords)
		}
		return m.CopyToSpan(s, r.host(pinned, at, end), strideWords)
	}
}

func (r *rig) rows(up bool) copier {
	return func(s *driver.Stream, at, n int) error {
		m := Must(views.NewMatrix[word](r.device.Range(at, at+n), n/rowWords, rowWords))
		if up {
			return ops.UploadRows[word](s, m, r.host(false, at, at+n))
		}
		return ops.DownloadRows[word](s, r.host(false, at, at+n), m)
	}
}

// byDriver gives the driver the plain slice.
func (r *rig) byDriver(up, strided bool) copier {
	return func(s *driver.Stream, at, n int) error {
		host, device := unsafe.Pointer(&r.plain[at]), cu.DevicePtr(r.device.Ptr())+cu.DevicePtr(at*wordBytes)
		return s.Do(func(handle uintptr) error {
			var result cu.Result
			switch stream := cu.Stream(handle); {
			case strided:
				p := &cu.Memcpy2DParams{WidthInBytes: runWords * wordBytes, Height: uint64(n / runWords), DstPitch: strideWords * wordBytes, SrcPitch: strideWords * wordBytes}
				if up {
					p.DstMemoryType, p.DstDevice, p.SrcMemoryType, p.SrcHost = cu.MemorytypeDevice, device, cu.MemorytypeHost, host
				} else {
					p.DstMemoryType, p.DstHost, p.SrcMemoryType, p.SrcDevice = cu.MemorytypeHost, host, cu.MemorytypeDevice, device
				}
				result = cu.Memcpy2DAsyncV2(p, stream)
			case up:
				result = cu.MemcpyHtoDAsyncV2(device, host, uint64(n*wordBytes), stream)
			default:
				result = cu.MemcpyDtoHAsyncV2(host, device, uint64(n*wordBytes), stream)
			}
			if result != cu.Success {
				return fmt.Errorf("the raw copy gave %v", result)
			}
			return nil
		})
	}
}

// rowsByDriver is what a program would do without UploadRows and DownloadRows.
func (r *rig) rowsByDriver(up bool) copier {
	move := r.byDriver(up, false)
	return func(s *driver.Stream, at, n int) error {
		rows := Must(views.NewMatrix[word](r.device.Range(at, at+n), rowWords, n/rowWords))
		m := Must(views.NewMatrix[word](r.scratch.Range(at, at+n), n/rowWords, rowWords))
		if up {
			return errors.Join(move(s, at, n), ops.Transpose[word](s, m, rows))
		}
		return errors.Join(ops.Transpose[word](s, rows, m), move(s, at, n))
	}
}

// thenSync makes a copy wait for its end, as a download to a plain slice does by itself.
func thenSync(c copier) copier {
	return func(s *driver.Stream, at, n int) error { return errors.Join(c(s, at, n), s.Sync()) }
}

// A load says how copies follow each other.
type load struct {
	goroutines int
	pause      time.Duration // before each copy, and not timed; zero is back to back
}

// speeds returns the median GB/s of each copier, in bursts of copies of that size. They take turns, since the speed
// of a host drifts. The first round warms up, and large copies have fewer rounds.
func (r *rig) speeds(b *testing.B, bytes int, l load, copiers ...copier) []float64 {
	const burstBytes, mostCopies, leastRounds, mostRounds, enough = 32 << 20, 128, 4, 22, 300 * time.Millisecond
	copies := min(max(burstBytes/bytes, 1), mostCopies)
	switch {
	case l.pause > 0:
		copies = 1
	case l.goroutines > 1:
		copies = min(max(4*burstBytes/bytes/l.goroutines, 1), mostCopies/8)
	}
	times := make([][]time.Duration, len(copiers))
	for round, start := 0, time.Now(); round < leastRounds || round < mostRounds && time.Since(start) < enough; round++ {
		for i, c := range copiers {
			if time.Sleep(l.pause); l.pause == 0 && l.goroutines == 1 && bytes <= burstBytes*2 {
				r.burst(b, c, bytes/wordBytes, 1, 1) // so that the first timed copy follows one of its kind
			}
			times[i] = append(times[i], r.burst(b, c, bytes/wordBytes, copies, l.goroutines))
		}
	}
	speeds := make([]float64, len(copiers))
	for i := range times {
		timed := slices.Sorted(slices.Values(times[i][1:]))
		speeds[i] = float64(bytes*copies*l.goroutines) / float64(timed[len(timed)/2].Nanoseconds())
	}
	return speeds
}

// burst times that many copies of n words on each goroutine, to the end of their streams' work.
func (r *rig) burst(b *testing.B, c copier, n, copies, goroutines int) time.Duration {
	extent := n / runWords * strideWords
	places := len(r.plain) / extent
	first := r.next/extent + 1
	r.next = (first + copies*goroutines) % places * extent
	failures := make([]error, goroutines)
	work := func(g int) {
		for i := 0; i < copies && failures[g] == nil; i++ {
			failures[g] = c(r.streams[g], (first+g*copies+i)%places*extent, n)
		}
		failures[g] = errors.Join(failures[g], r.streams[g].Sync())
	}
	var wg sync.WaitGroup
	start := time.Now()
	for g := 1; g < goroutines; g++ {
		wg.Go(func() { work(g) })
	}
	work(0)
	wg.Wait()
	elapsed := time.Since(start)
	require.NoError(b, errors.Join(failures...))
	return elapsed
}
