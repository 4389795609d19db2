package drivertest_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

func TestAMissingWaitShowsInTheDownloadThatItSpoils(t *testing.T) {
	dev := drivertest.NewGPU(t)
	writer, reader := Stream(t, dev), Stream(t, dev)
	x := Upload(t, writer, Ramp(0, 100))
	require.NoError(t, Add(writer, x.Range(10, 20), x, 1))
	Refused(t, Err(x.Download(reader)), driver.ErrFault,
		"a Wait is missing", "byte 40 of the 400 bytes", "kernel add on stream", "writes it", "a copy on stream", "devmem.Buffer.Download at")
}

func TestWhatOrdersTwoStreams(t *testing.T) {
	for name, tt := range map[string]struct {
		between func(t *testing.T, first, second *driver.Stream) error
		orders  bool
	}{
		"Wait": {func(_ *testing.T, first, second *driver.Stream) error { return Order(first, second) }, true},
		"Sync": {func(_ *testing.T, first, _ *driver.Stream) error { return first.Sync() }, true},
		"a third stream": {func(t *testing.T, first, second *driver.Stream) error {
			third := Stream(t, first.Device())
			return errors.Join(Order(first, third), Order(third, second))
		}, true},
		"a host function": {func(_ *testing.T, first, _ *driver.Stream) error {
			done := make(chan struct{})
			defer func() { <-done }()
			return first.HostFunc(func() { close(done) })
		}, true},
		"nothing":               {func(*testing.T, *driver.Stream, *driver.Stream) error { return nil }, false},
		"Wait the other way":    {func(_ *testing.T, first, second *driver.Stream) error { return Order(second, first) }, false},
		"Sync of the other":     {func(_ *testing.T, _, second *driver.Stream) error { return second.Sync() }, false},
		"the library's waiting": {func(t *testing.T, first, _ *driver.Stream) error { return causeInternalWait(t, first) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			dev := drivertest.NewGPU(t)
			first, second := Stream(t, dev), Stream(t, dev)
			x := Upload(t, first, Ramp(0, 4))
			require.NoError(t, Add(first, x, x, 1))
			require.NoError(t, tt.between(t, first, second))
			require.NoError(t, Add(second, x, x, 1))
			if got, err := x.Download(second); tt.orders {
				assert.Equal(t, Ramp(2, 4), Must(got, err))
			} else {
				Refused(t, err, driver.ErrFault, "a Wait is missing")
			}
		})
	}
}

// causeInternalWait makes the library wait for s, which a program cannot count on.
func causeInternalWait(t *testing.T, s *driver.Stream) error {
	return errors.Join(Upload(t, s, make([]byte, 4<<20)).Free(), devmem.Trim(s.Device()))
}

func TestSharingWithoutAConflictIsNoRace(t *testing.T) {
	dev := drivertest.NewGPU(t)
	streams := []*driver.Stream{Stream(t, dev), Stream(t, dev)}
	src, dst, counter := Upload(t, streams[0], Ramp(0, 3)), Alloc[uint32](t, streams[0], 6), Alloc[uint32](t, streams[0], 1)
	bytes := Alloc[byte](t, streams[0], 6)
	for i, s := range streams {
		require.NoError(t, Add(s, dst.Range(3*i, 3*i+3), src, 3*i))
		require.NoError(t, Must(views.NewMatrix(bytes, 2, 3)).Chunk(i, 1).CopyFrom(s, []byte{byte(i), 2, 3}))
		require.NoError(t, Kernel(dev, "count").Launch(s, One, counter))
	}
	require.NoError(t, streams[1].Sync())
	assert.Equal(t, Ramp(0, 6), Must(dst.Download(streams[0])))
	assert.Equal(t, []byte{0, 1, 2, 2, 3, 3}, Must(bytes.Download(streams[0])))
	assert.Equal(t, []uint32{2}, Must(counter.Download(streams[0])))
}

// The emulator must report a race in exactly those random programs in which a plain search finds one.
func TestRacesAreFoundExactly(t *testing.T) {
	racy := 0
	for seed := range uint64(400) {
		want, err := runRandomProgram(t, rand.New(rand.NewPCG(seed, 1)))
		require.Equal(t, want, err != nil, "seed %d: %v", seed, err)
		if want {
			racy++
		}
	}
	assert.InDelta(t, 200, racy, 150, "both outcomes must be common")
}

// runRandomProgram launches, waits and syncs at random, until the first error.
func runRandomProgram(t *testing.T, r *rand.Rand) (hasRace bool, err error) {
	const streamCount, elements = 3, 12
	type launch struct{ dst, src int }
	dev := drivertest.NewGPU(t)
	x := Alloc[uint32](t, dev.Stream(), elements)
	var (
		launches []launch
		streams  [streamCount]*driver.Stream
		follows  [streamCount]uint // a bit for each launch that the stream's next one comes after
	)
	for i := range streams {
		streams[i] = Stream(t, dev)
	}
	for i := 0; i < 14 && err == nil; i++ {
		a, b := r.IntN(streamCount), r.IntN(streamCount)
		switch r.IntN(8) {
		case 0:
			err = streams[a].Sync()
			for other := range follows {
				follows[other] |= follows[a]
			}
		case 1, 2, 3:
			err = Order(streams[a], streams[b])
			follows[b] |= follows[a]
		default:
			next := launch{r.IntN(elements), r.IntN(elements)}
			for k, old := range launches {
				hasRace = hasRace || follows[a]>>k&1 == 0 && (old.dst == next.dst || old.dst == next.src || old.src == next.dst)
			}
			follows[a] |= 1 << len(launches)
			launches = append(launches, next)
			err = Add(streams[a], x.Range(next.dst, next.dst+1), x.Range(next.src, next.src+1), 1)
		}
	}
	for _, s := range streams {
		err = errors.Join(err, s.Sync())
	}
	return hasRace, err
}

func TestForgettingAClosedStreamGivesNoOrder(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s := Must(dev.NewStream())
	x := Upload(t, s, Ramp(0, 4))
	require.NoError(t, errors.Join(Add(s, x, x, 1), causeInternalWait(t, s), s.Close()))
	UseOnManyStreams(t, x.Slice())
	Refused(t, Err(x.Download(dev.Stream())), driver.ErrFault, "a Wait is missing")
}

func TestUseAfterAFreeThatIsPutOff(t *testing.T) {
	dev := drivertest.NewGPU(t)
	home, other := Stream(t, dev), Stream(t, dev)
	x := Alloc[uint32](t, home, 4)
	require.NoError(t, x.Free()) // behind the zeroing, which has not run
	require.NoError(t, Kernel(dev, "poke").Launch(other, One, x.Ptr(), 0, 1))
	Refused(t, other.Sync(), driver.ErrFault, "were freed", "kernel poke")
}
