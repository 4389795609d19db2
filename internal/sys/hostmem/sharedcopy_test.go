package hostmem

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSharedCopiesMatchAPlainLoop(t *testing.T) {
	var owners sync.WaitGroup
	for seed := range byte(4) {
		owners.Go(func() {
			source := rand.NewChaCha8([32]byte{seed})
			r := rand.New(source)
			for range 20 {
				width := 1 + r.IntN(1<<r.IntN(19))
				height := 1 + r.IntN(1+(300<<10)/(width+40))
				dstPitch, srcPitch, skew := width+r.IntN(70), width+r.IntN(70), r.IntN(64)
				if r.IntN(2) == 0 {
					dstPitch = (dstPitch + 63) &^ 63
				}
				src, got := make([]byte, (height-1)*srcPitch+width), make([]byte, skew+height*dstPitch)
				_, _ = source.Read(src) // it cannot fail
				want := bytes.Clone(got)
				for y := range height {
					for x := range width {
						want[skew+y*dstPitch+x] = src[y*srcPitch+x]
					}
				}
				Recruit(1<<30, 0)
				StartCopy([]CopyFunc{Stage, Unstage}[seed%2], got[skew:], dstPitch, src, srcPitch, width, height).Finish()
				assert.True(t, bytes.Equal(want, got), "%d runs of %d bytes", height, width)
			}
		})
	}
	owners.Wait()
}

func TestHelpersEndWhileTheClockStandsStill(t *testing.T) {
	require.Eventually(t, noHelpers, 10*time.Second, time.Millisecond)
	synctest.Test(t, func(*testing.T) { Recruit(1<<30, 0) }) // it waits for its goroutines
	assert.True(t, noHelpers())
}

func noHelpers() bool { return awake.Load() == 0 && asleep.Load() == 0 }

func TestHelpersEndWhenThereIsNothingToCopy(t *testing.T) {
	Recruit(1<<30, 0)
	assert.Eventually(t, noHelpers, 10*time.Second, time.Millisecond)
}
