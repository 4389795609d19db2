package devmem_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestAllocZeroesReusedMemory(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		require.NoError(t, Upload(t, s, Ramp(1, 1001)).Free())
		assert.Equal(t, make([]uint32, 1001), Must(Alloc[uint32](t, s, 1001).Download(s)))
	})
}

func TestElementsOfAnySizeMoveBitForBit(t *testing.T) {
	type odd struct {
		A [3]byte
		B bool
		C float64
		D complex64
	}
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		values := []odd{{[3]byte{1, 2, 3}, true, -0.5, 1i}, {C: math.Inf(1)}}
		assert.Equal(t, values, Must(Upload(t, s, values).Download(s)))
		pixels := [][3]byte{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}
		assert.Equal(t, pixels[1:], Must(Upload(t, s, pixels).Range(1, 3).Download(s)))
		assert.Len(t, Must(Alloc[struct{}](t, s, 5).Download(s)), 5)

		const signalling = 0x7fa00001
		nan := Must(Upload(t, s, []float32{math.Float32frombits(signalling)}).Download(s))
		assert.Equal(t, uint32(signalling), math.Float32bits(nan[0]))
	})
}

func TestElementsWithPointersAreRefused(t *testing.T) {
	type nested struct {
		ID    int
		Items [2]struct{ Name string }
	}
	dev := drivertest.NewGPU(t)
	s := dev.Stream()
	for _, err := range []error{
		Err(devmem.Alloc[nested](s, 0)), Err(devmem.Upload(s, []nested{{}})), Err(devmem.NewVar(s, nested{})),
		Err(devmem.AllocPinned[nested](dev, 1)), Err(devmem.Pin(dev, []nested{{}})), Err(devmem.AllocManaged[nested](s, 1)),
		Err(devmem.NewMirror([]nested{{}})), Err(devmem.AllocMirror[nested](s, 1)), devmem.HostOf([]nested{{}}).Err(),
		Err(devmem.Reinterpret[nested](Alloc[byte](t, s, 40))), Err(devmem.HostFilled(1, nested{})),
	} {
		Refused(t, err, devmem.ErrElemType, ".Items[0].Name (string)")
	}
	for _, err := range []error{
		Err(devmem.Alloc[*int](s, 1)), Err(devmem.Alloc[[]byte](s, 1)), Err(devmem.Alloc[any](s, 1)),
		Err(devmem.Alloc[map[int]int](s, 1)), Err(devmem.Alloc[func()](s, 1)), Err(devmem.Alloc[chan int](s, 1)),
	} {
		Refused(t, err, devmem.ErrElemType, "Go pointer")
	}
}

func TestImpossibleSizesAreRefused(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		Refused(t, Err(devmem.Alloc[uint32](s, -1)), devmem.ErrRange, "devmem.Alloc", "-1")
		Refused(t, Err(devmem.AllocUninit[uint32](s, 1<<62)), devmem.ErrRange, "overflows")
		Refused(t, Err(devmem.Alloc[byte](s, 1<<50)), driver.ErrOutOfMemory, "1125899906842624 bytes")
		Refused(t, Err(devmem.AllocPinned[byte](dev, 1<<50)), driver.ErrOutOfMemory, "the host has")
		Refused(t, Err(devmem.HostFilled(1<<50, byte(1))), driver.ErrOutOfMemory, "the host has")
	})
}

func TestEmptyWorksEverywhere(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		managed, pinned := Keep(t, Must(devmem.AllocManaged[uint32](s, 0))), Keep(t, Must(devmem.AllocPinned[uint32](dev, 0)))
		mirror := Keep(t, Must(devmem.NewMirror[uint32](nil)))
		spans := []devmem.Span[uint32]{
			Alloc[uint32](t, s, 0), Upload[uint32](t, s, nil), Upload(t, s, Ramp(0, 3)).Range(3, 3), devmem.Slice[uint32]{}, managed,
			Must(mirror.Write(s)), devmem.HostOf[uint32](nil), pinned, Keep(t, Must(devmem.Pin[uint32](dev, nil))),
		}
		for _, dst := range spans {
			assert.True(t, dst.Empty())
			for _, src := range spans {
				require.NoError(t, devmem.Copy(s, dst, src))
			}
			if mem, ok := dst.(devmem.Mem[uint32]); ok {
				require.NoError(t, Add(s, mem, mem, 1))
				assert.Empty(t, Must(Must(devmem.Reinterpret[uint64](mem)).Download(s)))
			}
		}
		require.NoError(t, devmem.Prefetch(s, managed))
		assert.Empty(t, Must(pinned.Host(t.Context())))
		assert.Empty(t, Must(mirror.ReadHost()))
	})
}

func TestSlicesCarryTheirError(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	x := Upload(t, s, Ramp(0, 10))
	assert.Equal(t, Ramp(3, 2), Must(x.Range(2, 8).Range(1, 3).Download(s)))
	assert.Equal(t, x.Ptr()+8, x.Range(2, 8).Ptr())
	for text, bad := range map[string]devmem.Slice[uint32]{
		"[-1:2]": x.Range(-1, 2), "[3:2]": x.Range(3, 2), "[0:11] is out of range for length 10": x.Range(0, 11).Range(0, 0).ReadOnly(),
		"[0:7] is out of range for length 6": x.Range(2, 8).Range(0, 7),
	} {
		for _, err := range []error{bad.Err(), bad.CopyFrom(s, nil), bad.CopyTo(s, nil), Err(bad.Download(s)), Err(devmem.Reinterpret[byte](bad))} {
			Refused(t, err, devmem.ErrRange, text)
		}
	}
}

func TestMistakesLeaveTheDataWhole(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, elsewhere := dev.Stream(), drivertest.NewGPU(t).Stream()
		x := Upload(t, s, Ramp(0, 10))
		Refused(t, x.CopyFrom(s, Ramp(50, 9)), devmem.ErrRange, "dst has 10 elements, src has 9")
		Refused(t, x.ReadOnly().Range(0, 2).CopyFrom(s, Ramp(50, 2)), devmem.ErrReadOnly)
		Refused(t, Must(devmem.Reinterpret[byte](x.ReadOnly())).CopyFrom(s, make([]byte, 40)), devmem.ErrReadOnly)
		Refused(t, x.CopyFrom(elsewhere, Ramp(50, 10)), driver.ErrWrongDevice, "belongs to "+dev.String(), "stream is on emu")
		Refused(t, devmem.Copy(s, x.Range(0, 5), x.Range(4, 9)), devmem.ErrOverlap)
		assert.Equal(t, Ramp(0, 10), Must(x.Download(s)))

		view := x.Range(0, 2)
		require.NoError(t, x.Free())
		Refused(t, x.Free(), devmem.ErrFreed, "40 bytes", "freed before")
		host := Ramp(50, 2)
		for _, err := range []error{view.Err(), view.CopyTo(s, host), view.CopyFrom(s, host), Add(s, view, view, 1)} {
			Refused(t, err, devmem.ErrFreed)
		}
		assert.Equal(t, Ramp(50, 2), host)
	})
}

func TestReinterpret(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		x := Upload(t, s, []byte{1, 0, 0, 0, 2, 1, 0, 0, 9})
		assert.Equal(t, []uint32{1, 258}, Must(Must(devmem.Reinterpret[uint32](x.Range(0, 8))).Download(s)))
		Refused(t, Err(devmem.Reinterpret[uint32](x)), devmem.ErrRange, "9 bytes", "uint32 (4 bytes)")
		Refused(t, Err(devmem.Reinterpret[uint32](x.Range(1, 9))), devmem.ErrRange, "1 bytes past a multiple of 4")
		Refused(t, Err(devmem.Reinterpret[struct{}](x)), devmem.ErrRange)
	})
}

func TestVar(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		v := Must(devmem.NewVar[uint32](s, 5))
		assert.Equal(t, uint32(5), Must(v.Get(s)))
		require.NoError(t, v.Set(s, 40))
		require.NoError(t, Add(s, v, v, 2))
		assert.Equal(t, uint32(42), Must(v.Get(s)))
		require.NoError(t, v.Free())
		Refused(t, Err(v.Get(s)), devmem.ErrFreed, "Var.Get")
	})
}

func TestSpansDescribeThemselves(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s := dev.Stream()
	x, pinned := Upload(t, s, Ramp(0, 6)), Keep(t, Must(devmem.AllocPinned[uint32](dev, 6)))
	for _, tt := range []struct {
		span     devmem.Span[uint32]
		n        int
		onDevice bool
		dev      *driver.Device
		text     string
	}{
		{x, 6, true, dev, "Buffer[uint32] 6 on emu"},
		{x.Range(1, 3).ReadOnly(), 2, true, dev, "Slice[uint32] 2 on emu, read-only"},
		{Keep(t, Must(devmem.NewVar[uint32](s, 0))), 1, true, dev, "Var[uint32] 1 on emu"},
		{pinned, 6, false, dev, "Pinned[uint32] 6 on the host"},
		{pinned.Range(1, 4), 3, false, dev, "Host[uint32] 3 on the host"},
		{devmem.HostOf(Ramp(0, 5)), 5, false, nil, "Host[uint32] 5 on the host"},
	} {
		assert.Equal(t, []any{tt.n, 4 * tt.n, false, tt.onDevice, tt.text},
			[]any{tt.span.Len(), tt.span.SizeBytes(), tt.span.Empty(), tt.span.OnDevice(), tt.span.(interface{ String() string }).String()})
		assert.Same(t, tt.dev, tt.span.Device())
		assert.NotZero(t, tt.span.Ptr())
	}
	assert.Equal(t, [][3]byte{{1, 2, 3}, {1, 2, 3}, {1, 2, 3}}, Must(devmem.HostFilled(3, [3]byte{1, 2, 3})))
}
