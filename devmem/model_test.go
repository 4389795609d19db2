package devmem_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// A model does random things to memory, and the same to plain slices.
// It gives only the order that the rules ask for, so the emulator finds any that the library forgets.
type model struct {
	*rand.Rand
	t       *testing.T
	streams []*driver.Stream
	blocks  []*block
	mirrors []*mirrored
}

// A block is device memory or pinned memory.
type block struct {
	device *devmem.Buffer[uint32]
	pinned *devmem.Pinned[uint32]
	want   []uint32
	last   *driver.Event // follows its last use; nil for new memory
}

type mirrored struct {
	*devmem.Mirror[uint32]
	want []uint32
}

func pick[T any](m *model, from []T) T { return from[m.IntN(len(from))] }

func (m *model) ok(err error) { require.NoError(m.t, err) }

func (m *model) values() []uint32 {
	if m.IntN(40) == 0 {
		return Ramp(m.IntN(1000), 70_000) // passes through the staging pool in pieces
	}
	return Ramp(m.IntN(1000), m.IntN(60))
}

func (b *block) part(start, end int) devmem.Span[uint32] {
	if b.pinned != nil {
		return b.pinned.Range(start, end)
	}
	return b.device.Range(start, end)
}

// streamFor returns a stream that can use b.
func (m *model) streamFor(b *block) *driver.Stream {
	for {
		if s := pick(m, m.streams); b.pinned != nil || s.Device() == b.device.Device() {
			return s
		}
	}
}

// use runs f on s, behind the earlier uses of the blocks.
func (m *model) use(s *driver.Stream, f func() error, blocks ...*block) {
	for _, b := range blocks {
		if b.last != nil {
			m.ok(s.Wait(b.last))
			m.ok(b.last.Close())
		}
	}
	m.ok(f())
	for _, b := range blocks {
		b.last = Must(s.Record())
	}
}

func (m *model) allocate() {
	s, b := pick(m, m.streams), &block{want: m.values()}
	switch m.IntN(3) {
	case 0:
		b.device = Must(devmem.Upload(s, b.want))
	case 1:
		b.device = Must(devmem.Alloc[uint32](s, len(b.want)))
		clear(b.want)
	default:
		b.pinned = Must(devmem.AllocPinned[uint32](s.Device(), len(b.want), devmem.Portable))
		copy(Must(b.pinned.Host(m.t.Context())), b.want)
	}
	m.blocks = append(m.blocks, b)
}

func (m *model) free(b *block) {
	if b.last != nil {
		m.ok(b.last.Close())
	}
	if b.pinned != nil {
		m.ok(b.pinned.Free())
	} else {
		m.ok(b.device.Free())
	}
	m.blocks = slices.DeleteFunc(m.blocks, func(other *block) bool { return other == b })
}

func (m *model) check(b *block) {
	got, s := make([]uint32, len(b.want)), m.streamFor(b)
	if b.pinned != nil {
		copy(got, Must(b.pinned.Host(m.t.Context())))
	} else {
		m.use(s, func() error { return b.device.CopyTo(s, got) }, b)
	}
	require.True(m.t, slices.Equal(b.want, got), "%v", b.part(0, len(got)))
}

func (m *model) copyBetween(dst, src *block) {
	n := m.IntN(min(len(dst.want), len(src.want)) + 1)
	to, from := m.IntN(len(dst.want)-n+1), m.IntN(len(src.want)-n+1)
	sides := slices.DeleteFunc([]*block{dst, src}, func(b *block) bool { return b.pinned != nil })
	if dst == src || len(sides) == 0 {
		s, host := m.streamFor(dst), Ramp(m.IntN(1000), n)
		m.use(s, func() error { return devmem.Copy(s, dst.part(to, to+n), devmem.HostOf(host)) }, dst)
		copy(dst.want[to:], host)
		return
	}
	s := m.streamFor(pick(m, sides))
	m.use(s, func() error { return devmem.Copy(s, dst.part(to, to+n), src.part(from, from+n)) }, dst, src)
	copy(dst.want[to:to+n], src.want[from:])
}

func (m *model) launch(b *block) {
	if s := m.streamFor(b); b.device != nil {
		m.use(s, func() error { return Add(s, b.device, b.device, 1) }, b)
		increment(b.want)
	}
}

func increment(values []uint32) {
	for i := range values {
		values[i]++
	}
}

func (m *model) replaceStream() {
	i := m.IntN(len(m.streams))
	m.ok(m.streams[i].Close())
	m.streams[i] = Must(m.streams[i].Device().NewStream())
}

func (m *model) useMirror(v *mirrored) {
	s := pick(m, m.streams)
	switch m.IntN(10) {
	case 0, 1:
		addTo(m.t, v.Mirror, s, 1)
		increment(v.want)
	case 2, 3:
		b := &block{device: Must(devmem.AllocUninit[uint32](s, v.Len())), want: slices.Clone(v.want)}
		m.use(s, func() error { return Add(s, b.device, Must(v.Read(s)), 0) }, b)
		m.blocks = append(m.blocks, b)
	case 4:
		increment(Must(v.WriteHost()))
		increment(v.want)
	case 5:
		if i := m.IntN(len(v.want) + 1); i < len(v.want) {
			require.Equal(m.t, v.want[i], Must(v.Get(i)))
		}
	case 6:
		n := m.IntN(80)
		m.ok(v.Reserve(m.IntN(100)))
		m.ok(v.Resize(n))
		v.want = append(v.want, make([]uint32, n)...)[:n]
	case 7:
		value := m.Uint32()
		m.ok(v.Fill(value))
		v.want = slices.Repeat([]uint32{value}, len(v.want))
	case 8:
		other := pick(m, m.mirrors)
		require.Equal(m.t, slices.Equal(v.want, other.want), Must(v.Equal(other.Mirror)))
	default:
		clone, old := mirrored{Must(v.Clone()), slices.Clone(v.want)}, pick(m, m.mirrors)
		m.ok(old.Free())
		*old = clone
	}
}

func (m *model) step() {
	switch choice := m.IntN(100); {
	case choice < 12 || len(m.blocks) == 0:
		m.allocate()
	case choice < 28:
		m.free(pick(m, m.blocks))
	case choice < 34:
		m.check(pick(m, m.blocks))
	case choice < 54:
		m.copyBetween(pick(m, m.blocks), pick(m, m.blocks))
	case choice < 62:
		m.launch(pick(m, m.blocks))
	case choice < 65:
		m.replaceStream()
	case choice == 65:
		runtime.GC()
	default:
		m.useMirror(pick(m, m.mirrors))
	}
}

func runModel(t *testing.T, seed uint64, devs []*driver.Device) {
	m := &model{Rand: rand.New(rand.NewPCG(seed, 0)), t: t}
	for _, dev := range devs {
		m.streams = append(m.streams, Must(dev.NewStream()), Must(dev.NewStream()), Must(dev.NewStream()))
		want := m.values()
		m.mirrors = append(m.mirrors,
			&mirrored{Must(devmem.NewMirror(slices.Clone(want))), want},
			&mirrored{Must(devmem.AllocMirror[uint32](dev.Stream(), 5)), make([]uint32, 5)})
	}
	for range 600 {
		m.step()
	}
	for len(m.blocks) > 0 {
		m.check(m.blocks[0])
		m.free(m.blocks[0])
	}
	for _, v := range m.mirrors {
		require.True(t, slices.Equal(v.want, Must(v.ReadHost())))
		m.ok(v.Free())
	}
	for _, s := range m.streams {
		m.ok(s.Close())
	}
}

func TestModel(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			var opts []drivertest.Option
			if seed%3 == 0 {
				opts = append(opts, drivertest.NoPeerAccess())
			}
			devs := drivertest.NewGPUs(t, 3, opts...)
			runModel(t, seed, devs)
			for _, dev := range devs {
				stats := statsAfterTrim(t, dev)
				require.Zero(t, stats.InUse+stats.Reserved)
			}
		})
	}
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) { runModel(t, 99, []*driver.Device{dev}) })
}
