package compact

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/internal/unwrap"
)

// The emulator is too slow for an input that gets these tiles by itself.
func TestLargestTiles(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		if dev.Kind() == driver.KindCPU {
			return // it has no tiles
		}
		s, r := dev.Stream(), rand.New(rand.NewPCG(1, 2))
		for _, c := range []struct {
			size, n int
			inPlace bool
		}{{3, 9000, true}, {4, 7000, true}, {4, 17000, false}, {24, 3000, false}} {
			host, flags, want := make([]byte, c.n*c.size), make([]byte, c.n), []byte{}
			for i := range host {
				host[i] = byte(r.Uint32())
			}
			for i := range flags {
				if i < 2048 || r.IntN(2) == 0 { // some warps keep all
					flags[i], want = 1, append(want, host[i*c.size:][:c.size]...)
				}
			}
			src, dst, count := testkit.Upload(t, s, host), testkit.Alloc[byte](t, s, len(host)), testkit.Alloc[int64](t, s, 1)
			if c.inPlace {
				dst = src
			}
			j := Job{unwrap.Mem(dst).Mem, unwrap.Mem(count).Mem, unwrap.Mem(src).Mem, unwrap.Mem(testkit.Upload(t, s, flags)).Mem, 1 << 30, c.size}
			largest := chooseTiling(&j, 1)
			j.Len = c.n
			require.NoError(t, enqueueTiles((*core.Stream)(s), &j, largest))
			require.Equal(t, []int64{int64(len(want) / c.size)}, testkit.Must(count.Download(s)), c)
			require.Equal(t, want, testkit.Must(dst.Range(0, len(want)).Download(s)), c)
		}
	})
}
