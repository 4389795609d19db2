package devmem_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func addTo(t *testing.T, m *devmem.Mirror[uint32], s *driver.Stream, amount int) devmem.Slice[uint32] {
	x := Must(m.Write(s))
	require.NoError(t, Add(s, x, x, amount))
	return x
}

func TestMirrorOrdersItsOwnTransfers(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		first, second, far := Stream(t, dev), Stream(t, dev), drivertest.NewGPU(t).Stream()
		m := Keep(t, Must(devmem.NewMirror(Ramp(0, 1000))))
		for _, s := range []*driver.Stream{first, second, far, first} {
			addTo(t, m, s, 1)
		}
		snapshot := Alloc[uint32](t, second, 1000)
		require.NoError(t, Add(second, snapshot, Must(m.Read(second)), 0))
		addTo(t, m, first, 10)
		assert.Equal(t, uint32(14+999), Must(m.Get(999)))
		assert.Equal(t, Ramp(4, 1000), Must(snapshot.Download(second)))

		host := Must(m.WriteHost())
		assert.Equal(t, Ramp(14, 1000), host)
		slices.Reverse(host)
		assert.Equal(t, slices.Clone(host), Must(Must(m.Read(far)).Download(far)))
	})
}

func TestMirrorEndsOldSlices(t *testing.T) {
	devs := drivertest.NewGPUs(t, 2)
	s, sibling, far := devs[0].Stream(), Stream(t, devs[0]), devs[1].Stream()
	type mirror = *devmem.Mirror[uint32]
	for name, tt := range map[string]struct {
		access              func(mirror) error
		endsWrite, endsRead bool
	}{
		"Read here":          {func(m mirror) error { return Err(m.Read(s)) }, false, false},
		"Write here":         {func(m mirror) error { return Err(m.Write(s)) }, false, false},
		"Reserve no more":    {func(m mirror) error { return m.Reserve(2) }, false, false},
		"Read on a sibling":  {func(m mirror) error { return Err(m.Read(sibling)) }, true, false},
		"Write on a sibling": {func(m mirror) error { return Err(m.Write(sibling)) }, true, false},
		"Read far":           {func(m mirror) error { return Err(m.Read(far)) }, true, false},
		"ReadHost":           {func(m mirror) error { return Err(m.ReadHost()) }, true, false},
		"Get":                {func(m mirror) error { return Err(m.Get(0)) }, true, false},
		"Clone":              {func(m mirror) error { return Must(m.Clone()).Free() }, true, false},
		"Write far":          {func(m mirror) error { return Err(m.Write(far)) }, true, true},
		"WriteHost":          {func(m mirror) error { return Err(m.WriteHost()) }, true, true},
		"Fill":               {func(m mirror) error { return m.Fill(1) }, true, true},
		"Resize":             {func(m mirror) error { return m.Resize(3) }, true, true},
		"Reserve":            {func(m mirror) error { return m.Reserve(9) }, true, true},
		"Free":               {mirror.Free, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			m := Keep(t, Must(devmem.NewMirror(Ramp(0, 4))))
			read, written := Must(m.Read(s)), addTo(t, m, s, 1)
			Refused(t, read.CopyFrom(s, Ramp(0, 4)), devmem.ErrReadOnly)
			require.NoError(t, tt.access(m))
			assert.Equal(t, tt.endsRead, read.Err() != nil)
			if err := written.Range(0, 1).CopyFrom(s, Ramp(9, 1)); tt.endsWrite {
				Refused(t, err, devmem.ErrFreed, "slice of a Mirror ended when")
			} else {
				assert.Equal(t, uint32(9), Must(m.Get(0)))
			}
		})
	}
}

func TestMirrorMovesOnlyWhatIsStale(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s, host := dev.Stream(), Ramp(0, 100)
	m := Keep(t, Must(devmem.NewMirror(host)))
	assert.Zero(t, Must(devmem.Usage(dev)).InUse)

	// Writing behind the Mirror's back shows which copies it moves.
	Must(m.Read(s))
	host[0] = 77
	assert.Equal(t, Ramp(0, 100), Must(Must(m.Read(s)).Download(s)))
	addTo(t, m, s, 1)
	assert.Equal(t, uint32(1), Must(m.Get(0)))
	clone := Keep(t, Must(m.Clone()))
	assert.Equal(t, []uint32{77, 1}, host[:2])
	assert.Equal(t, Ramp(1, 100), Must(m.ReadHost()))
	host[0] = 88
	assert.Equal(t, uint32(88), Must(m.ReadHost())[0])
	assert.Equal(t, uint32(1), Must(clone.Get(0)))
}

func TestMirrorResizesFillsAndCompares(t *testing.T) {
	type pixel = [3]byte
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		const n = 100_001
		s, red := dev.Stream(), pixel{255, 1, 2}
		m := Keep(t, Must(devmem.AllocMirror[pixel](s, n)))
		assert.Equal(t, make([]pixel, n), Must(Must(m.Read(s)).Download(s)))
		require.NoError(t, m.Fill(red))
		require.NoError(t, m.Resize(n-1))
		require.NoError(t, m.Resize(n+1))
		want := append(slices.Repeat([]pixel{red}, n-1), pixel{}, pixel{})
		assert.Equal(t, []pixel{red, {}}, []pixel{Must(m.Get(n - 2)), Must(m.Get(n - 1))})
		assert.Equal(t, want, Must(Must(m.Write(s)).Download(s)))

		require.NoError(t, m.Reserve(3*n))
		assert.Equal(t, []int{n + 1, 3 * n}, []int{m.Len(), m.Cap()})
		other := Keep(t, Must(devmem.NewMirror(want)))
		assert.True(t, Must(m.Equal(other)))
		same := m
		assert.True(t, Must(m.Equal(same)))
		Must(other.WriteHost())[n][2]++
		assert.False(t, Must(m.Equal(other)))

		Refused(t, Err(m.Get(n+1)), devmem.ErrRange, "100002")
		Refused(t, m.Resize(-1), devmem.ErrRange)
		Refused(t, m.Resize(1<<50), driver.ErrOutOfMemory)
		assert.Equal(t, n+1, m.Len())
		require.NoError(t, other.Free())
		for _, err := range []error{other.Free(), Err(other.Read(s)), Err(other.ReadHost()), Err(m.Equal(other)), other.Fill(red)} {
			Refused(t, err, devmem.ErrFreed)
		}
	})
}

func TestMirrorStaysWithinItsSlice(t *testing.T) {
	backing := Ramp(1, 4)
	m := Keep(t, Must(devmem.NewMirror(backing[:2])))
	require.NoError(t, m.Resize(3))
	assert.Equal(t, []uint32{1, 2, 0}, Must(m.ReadHost()))
	assert.Equal(t, Ramp(1, 4), backing)
}

func TestMirrorFreeWaitsForNoCall(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	m := Must(devmem.NewMirror(Ramp(0, 4)))
	x := Must(m.Write(s))
	require.NoError(t, s.Do(func(uintptr) error { return m.Free() }, x))
	Refused(t, x.Err(), devmem.ErrFreed)
}
