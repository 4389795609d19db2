package views_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

func TestDescriptorsArriveByteForByte(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		x := Alloc[uint32](t, s, 60)
		p, m, v := x.Ptr(), Must(views.NewMatrix(x, 10, 6)).Range(2, 5, 1, 5), views.NewVector(x).Chunk(7, 9)
		planes := Must(views.NewPlanar(x, 15, 1, 4)).Chunk(3, 5)
		tagged := Must(views.NewTagged(Must(devmem.Reinterpret[byte](x)), Must(views.NewUnion(int32(0), byte(0))), 48)).Chunk(2, 3)
		for name, tt := range map[string]struct {
			arg  driver.Arg
			want []uint64
		}{
			"Vector":              {v, []uint64{p + 28, 9}},
			"Vector.PtrAndStride": {v.PtrAndStride(), []uint64{p + 28, 60}},
			"Vector.Wrapping":     {v.Wrapping(), []uint64{p + 28, 60, 1<<32 | 9}},
			"Matrix":              {m, []uint64{p + 48, 3, 4, 10}},
			"Matrix.PtrAndStride": {m.PtrAndStride(), []uint64{p + 48, 10}},
			"Matrix.Wrapping":     {m.Wrapping(), []uint64{p + 48, 10, 4<<32 | 3}},
			"Planar":              {planes, []uint64{p + 12, 5, 1, 15, 15, 4}},
			"Planar.PtrAndStride": {planes.PtrAndStride(), []uint64{p + 12, 15}},
			"Planar.Wrapping":     {planes.Wrapping(), []uint64{p + 12, 15, 1<<32 | 5}},
			"Tagged":              {tagged, []uint64{p + 8, p + 48*4 + 2, 3, 2<<32 | 4}},
			"Array":               {m.Array(views.ColMajor), []uint64{p + 48, 1<<32 | 2, 3, 4, 1, 1, 1, 1, 1, 1, 1, 10, 0, 0, 0, 0, 0, 0}},
		} {
			out := Alloc[uint64](t, s, len(tt.want))
			require.NoError(t, Kernel(dev, fmt.Sprint("echo", len(tt.want))).Launch(s, One, tt.arg, out))
			assert.Equal(t, tt.want, Must(out.Download(s)), name)
		}

		out := Alloc[uint64](t, s, 3)
		Refused(t, Kernel(dev, "echo3").Launch(s, One, m.PtrAndStride(), out), driver.ErrArgument, "PtrAndStride descriptor of 16 bytes")
		Refused(t, Kernel(dev, "echo3").Launch(s, One, Must(views.NewMatrix(x.Range(0, 0), 1<<32, 0)).Wrapping(), out), devmem.ErrRange, "32 bits")
		wrapping := m.Wrapping()
		require.NoError(t, x.Free())
		Refused(t, Kernel(dev, "echo3").Launch(s, One, wrapping, out), devmem.ErrFreed)
	})
}
