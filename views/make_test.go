package views_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

func TestMakeGivesViewsThatEndWithTheRun(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		var made []interface{ Err() error }
		require.NoError(t, dev.Run(t.Context(), func(s *driver.Stream) error {
			m, a := views.MakeMatrixFrom(s, Ramp(0, 6), 2, 3), views.MakeArrayFrom(s, Ramp(0, 6), views.RowMajor, 2, 3)
			assert.Equal(t, []uint32{3, 4}, []uint32{Must(m.At(s, 1, 1)), Must(a.At(s, 1, 1))})
			assert.Equal(t, make([]uint32, 6), Must(views.MakeMatrix[uint32](s, 3, 2).Download(s)))
			assert.Equal(t, make([]uint32, 8), Must(views.MakeArray[uint32](s, views.ColMajor, 2, 2, 2).Download(s)))
			assert.Equal(t, 5, views.MakeMatrixUninit[byte](s, 0, 5).Cols())
			assert.Equal(t, []int{4, 1}, views.MakeArrayUninit[byte](s, views.RowMajor, 4, 1).Dims())
			made = append(made, m, a)
			return nil
		}))
		for _, view := range made {
			Refused(t, view.Err(), devmem.ErrFreed)
		}
	})
}

func TestMakeCarriesItsErrorAndTheRunReturnsIt(t *testing.T) {
	dev := drivertest.NewGPU(t)
	for text, c := range map[string]struct {
		kind error
		make func(*driver.Stream) error
	}{
		"views.MakeMatrixFrom: shape 2x3 has 6 elements, but the memory has 5": {
			devmem.ErrRange, func(s *driver.Stream) error { return views.MakeMatrixFrom(s, Ramp(0, 5), 2, 3).Err() },
		},
		"views.MakeArrayFrom: shape 2 has 2 elements, but the memory has 0": {
			devmem.ErrRange, func(s *driver.Stream) error { return views.MakeArrayFrom[byte](s, nil, views.RowMajor, 2).Err() },
		},
		"views.MakeMatrix: shape -1x3": {devmem.ErrRange, func(s *driver.Stream) error { return views.MakeMatrix[byte](s, -1, 3).Err() }},
		"views.MakeArray: order 7":     {driver.ErrArgument, func(s *driver.Stream) error { return views.MakeArray[byte](s, 7, 3).Err() }},
		"views.MakeMatrixUninit":       {devmem.ErrElemType, func(s *driver.Stream) error { return views.MakeMatrixUninit[*int](s, 1, 1).Err() }},
	} {
		Refused(t, dev.Run(t.Context(), func(s *driver.Stream) error {
			Refused(t, c.make(s), c.kind, text)
			return nil
		}), c.kind, text)
	}
	Refused(t, views.MakeMatrix[byte](dev.Stream(), 1, 1).Err(), driver.ErrArgument, "not that of a Run")
}

func TestSlicesAndVectorsMix(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		m := Must(views.NewMatrix(Upload(t, s, Ramp(0, 8)), 4, 2))
		slice, column := Alloc[uint32](t, s, 4).Slice(), m.Col(1)
		require.NoError(t, ops.BitReverse(s, slice, column))
		assert.Equal(t, []uint32{4, 6, 5, 7}, Must(slice.Download(s)))
		require.NoError(t, errors.Join(devmem.Copy(s, m.Col(0), slice), ops.Fill(s, slice.Range(0, 2), 1)))

		args := Kernel(dev, "add").Args(s)
		devmem.AddArg(args, column, driver.Write)
		devmem.AddArg(args, slice, driver.Read)
		args.Int(4)
		args.Int(10)
		require.NoError(t, args.Launch(driver.Linear(4)))
		assert.Equal(t, []uint32{4, 6, 5, 7, 11, 11, 15, 17}, Must(m.Download(s)))

		assert.Equal(t, column.Slice(), devmem.SliceOf(column))
		assert.Equal(t, []any{16, false, true, m.Col(0).Ptr() + 16}, []any{column.SizeBytes(), column.Empty(), column.OnDevice(), column.Ptr()})
		Refused(t, devmem.Copy(s, column.ReadOnly(), slice), devmem.ErrReadOnly)
		Refused(t, devmem.SliceOf[uint32]((*views.Vector[uint32])(nil)).Err(), driver.ErrArgument)
		assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = devmem.SliceOf(m.Col(1)), views.MatrixOf(slice.Range(0, 1)) }))
	})
}

// Programs embed both results of AllocMatrix, so neither type may gain a method of the other's.
func TestMatrixAndBufferEmbedTogether(t *testing.T) {
	var both struct {
		views.Matrix[byte]
		*devmem.Buffer[byte]
	}
	both.Matrix, both.Buffer, _ = views.AllocMatrix[byte](drivertest.NewGPU(t).Stream(), 2, 3)
	assert.Equal(t, []int{2, 3, 6}, []int{both.Rows(), both.Cols(), both.Len()})
	assert.NotZero(t, both.Ptr())
	require.NoError(t, both.Free())
}
