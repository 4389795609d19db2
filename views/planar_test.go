package views_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

func TestPlanarKeepsEachLimbInItsPlane(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		p, buffer, err := views.AllocPlanar[uint32](s, 4, 2, 3)
		require.NoError(t, err)
		defer buffer.Free()
		require.NoError(t, p.CopyFrom(s, Ramp(0, 24)))
		assert.Equal(t, []uint32{5, 13, 21}, Must(p.At(s, 1, 1)))

		chunk := p.Chunk(1, 2)
		assert.Equal(t, []int{2, 2, 3, 4, 8}, []int{chunk.Rows(), chunk.Cols(), chunk.Limbs(), chunk.Stride(), chunk.PlaneStride()})
		require.NoError(t, chunk.Set(s, 1, 0, []uint32{100, 101, 102}))
		host := make([]uint32, 12)
		require.NoError(t, chunk.CopyTo(s, host))
		assert.Equal(t, []uint32{1, 100, 5, 6, 9, 101, 13, 14, 17, 102, 21, 22}, host)
		assert.Equal(t, []uint32{21, 22}, values(chunk.Col(1).Plane(2).Values(s)))
		assert.Equal(t, "Planar[uint32] 2x2 of 3 limbs on "+dev.String(), chunk.String())
	})
}

func TestPlanarConvertsToAndFromColumnsOfLimbs(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	m := ramp(t, s, 3, 4).Chunk(1, 2)
	p := Must(views.PlanarOf(m, 2))
	assert.Equal(t, []uint32{8, 11}, Must(p.At(s, 1, 1)))
	assert.Equal(t, m, p.Matrix())

	x := Alloc[uint32](t, s, 12)
	for text, err := range map[string]error{
		"4 columns do not make elements of 3 limbs": Err(views.PlanarOf(m, 3)),
		"at least one limb":                         Err(views.NewPlanar(x, 3, 4, 0)),
		"3x4x2 has 24 elements":                     Err(views.NewPlanar(x, 3, 4, 2)),
		"x1152921504606846976 overflows":            Err(views.NewPlanar(x.Range(0, 0), 0, 1<<40, 1<<60)),
		"(0, 0) is out of range for 0x1":            Err(Must(views.NewPlanar(x.Range(0, 0), 0, 1, 1<<60)).At(s, 0, 0)),
		"no one stride":                             Must(views.NewPlanar(x, 3, 2, 2)).Matrix().Err(),
		"plane 2 is out of range":                   p.Plane(2).Err(),
		"Planar.Chunk: 3 rows":                      p.Chunk(0, 3).Plane(0).Err(),
		"Planar.Set: shape 1x2":                     p.Set(s, 0, 0, Ramp(0, 3)),
		"Planar.At: src: (2, 0)":                    Err(p.At(s, 2, 0)),
	} {
		Refused(t, err, devmem.ErrRange, text)
	}
	Refused(t, p.ReadOnly().CopyFrom(s, Ramp(0, 8)), devmem.ErrReadOnly)
}
