package devmem_test

import (
	"bytes"
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/core"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/internal/unwrap"
)

// stagingBytes is the size of an emulated GPU's staging pool.
const stagingBytes = 8 << 20

// holdUpUpload uploads all of x on a stream that is held, and returns once the upload has taken that many bytes.
func holdUpUpload(t *testing.T, x *devmem.Buffer[byte], taken int) {
	dev := x.Device()
	s, data, before := Stream(t, dev), noise(x.Len()), dev.Counters().BytesToDevice
	var upload sync.WaitGroup
	t.Cleanup(func() {
		upload.Wait()
		assert.True(t, bytes.Equal(data, Must(x.Download(s))))
	})
	Hold(t, s)
	upload.Go(func() { assert.NoError(t, x.CopyFrom(s, data)) })
	require.Eventually(t, func() bool { return dev.Counters().BytesToDevice-before >= int64(taken) }, 5*time.Second, time.Millisecond)
}

func TestStreamThatIsHeldUpLeavesStagingMemoryForOthers(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s := Stream(t, dev)
	large, small, data := Alloc[byte](t, s, stagingBytes+1), Alloc[byte](t, s, stagingBytes/8), noise(stagingBytes/8)
	holdUpUpload(t, large, stagingBytes/2)

	release := Hold(t, s) // so the upload can return only if all of it is staged
	require.NoError(t, small.CopyFrom(s, data))
	release()
	assert.True(t, bytes.Equal(data, Must(small.Download(s))))
}

func TestCopiesGoOnWithoutStagingMemory(t *testing.T) {
	const slab = stagingBytes / 32
	dev := drivertest.NewGPU(t)
	s := Stream(t, dev)
	for range 2 * stagingBytes / slab {
		holdUpUpload(t, Alloc[byte](t, s, slab/2), slab/2)
	}
	for _, n := range []int{1, 3 * slab} {
		data := noise(n)
		x := Upload(t, s, data)
		assert.True(t, bytes.Equal(data, Must(x.Download(s))))

		var sink bytes.Buffer
		Must(devmem.CopyFromReader(s, x, bytes.NewReader(noise(n+1))))
		Must(devmem.CopyToWriter(s, &sink, x))
		assert.True(t, bytes.Equal(noise(n + 1)[:n], sink.Bytes()))
	}
}

func TestLargeCopyThatIsCutShortLeavesItsSliceAlone(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		// That is more than one stream may stage.
		n := map[driver.Kind]int{driver.KindEmulated: 5 << 20, driver.KindCPU: 33 << 20, driver.KindCUDA: 65 << 20}[dev.Kind()]
		Preload(t, dev)
		blocker := Stream(t, dev)
		x, y, host := Alloc[byte](t, blocker, n), Upload(t, blocker, noise(1<<20)), make([]byte, n)
		release := Stall(t, blocker)
		for _, run := range []func(*driver.Stream) error{
			func(s *driver.Stream) error { return x.CopyFrom(s, host) },
			func(s *driver.Stream) error { return y.CopyTo(s, host[:1<<20]) },
		} {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			require.ErrorIs(t, dev.Run(ctx, func(s *driver.Stream) error {
				_ = Order(blocker, s) // it sticks
				return run(s)
			}), context.DeadlineExceeded)
			cancel()
		}
		for i := 0; i < n; i += 1000 {
			host[i] = 1
		}
		release()
		for _, used := range []*devmem.Buffer[byte]{x, y} {
			require.NoError(t, core.WaitForUsers((*core.Stream)(blocker), unwrap.Mem(used).Mem.Alloc()))
		}
		assert.Equal(t, n, bytes.Count(Must(x.Download(blocker)), []byte{0}), "the slice was read after the call")
		assert.Equal(t, n-(n+999)/1000, bytes.Count(host, []byte{0}), "the slice was written after the call")
	})
}

func TestSmallUploadsKeepTheirBytesUntilTheyHaveRun(t *testing.T) {
	const streams, each = 150, 3 // more streams than may have a batch
	dev := drivertest.NewGPU(t)
	blocker := Stream(t, dev)
	x := Alloc[uint32](t, blocker, streams*each)
	release := Hold(t, blocker)
	for k := range streams {
		s := Must(dev.NewStream())
		require.NoError(t, Order(blocker, s))
		for i := k * each; i < (k+1)*each; i++ {
			require.NoError(t, x.Range(i, i+1).CopyFrom(s, Ramp(i, 1)))
		}
		if k%10 == 0 {
			require.NoError(t, s.Close())
			require.NoError(t, devmem.Trim(dev))
		} else {
			Keep(t, s)
		}
	}
	release()
	require.NoError(t, core.WaitForUsers((*core.Stream)(blocker), unwrap.Mem(x).Mem.Alloc()))
	assert.Equal(t, Ramp(0, streams*each), Must(x.Download(blocker)))
}
