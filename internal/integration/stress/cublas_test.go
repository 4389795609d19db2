package stress

import (
	"errors"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/cublas"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

// The products are of int8 into int32, for which any word is good input and the result is exact.
var cublasFunctions = map[string]any{
	"BatchAxis": cublas.BatchAxis, "Do": cublas.Do, "Gemm": cublas.Gemm[int32, int8], "GemmBatched": cublas.GemmBatched[int32, int8],
	"Scale": cublas.Scale[int], "Symbol": cublas.Symbol, "TF32": cublas.TF32, "TransA": cublas.TransA, "TransB": cublas.TransB, "Version": cublas.Version,
}

// gemmOperands returns c, a and b of a product, given square matrices, and the option that makes them fit.
func gemmOperands(m func() views.Matrix[word]) []any {
	return []any{Must(views.Reinterpret[int32](m())), Must(views.Reinterpret[int8](m())), Must(views.Reinterpret[int8](m())), cublas.TransA()}
}

// gemmBatchedOperands is gemmOperands for a batch of one.
func gemmBatchedOperands(m func() views.Matrix[word]) []any {
	array := func() views.Array[word] {
		x := m()
		return x.Array(views.ColMajor).Reshape(x.Rows(), x.Cols(), 1)
	}
	return []any{Must(views.ReinterpretArray[int32](array())), Must(views.ReinterpretArray[int8](array())), Must(views.ReinterpretArray[int8](array())), cublas.TransA()}
}

func (sc *scene) square() views.Matrix[word] { return sc.matrix(4, 4) }

func (c *fixture) gemm() error {
	in := Must(views.Reinterpret[int8](c.src))
	return cublas.Gemm(c.s, Must(views.Reinterpret[int32](c.dst)), in, in, cublas.TransA())
}

func skipWithoutCuBLAS(t *testing.T, dev *driver.Device) {
	if dev.Kind() == driver.KindCUDA {
		if _, _, _, err := cublas.Version(); errors.Is(err, cublas.ErrNotFound) {
			t.Skip("needs cuBLAS: ", err)
		}
	}
}

func TestNoShapesMakeAProductPanicOrFault(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		skipWithoutCuBLAS(t, dev)
		s, done := Stream(t, dev), 0
		var lists [3][]reflect.Value
		for i := range lists {
			for _, v := range oddViews[float32](t, s) {
				if m, ok := v.(views.Matrix[float32]); ok {
					lists[i] = append(lists[i], reflect.ValueOf(m))
				}
			}
		}
		eachCombination(nil, lists[:], func(args []reflect.Value) {
			m := func(i int) views.Matrix[float32] { return args[i].Interface().(views.Matrix[float32]) }
			for _, trans := range []cublas.Option{{}, cublas.TransA(), cublas.TransB()} {
				if err := cublas.Gemm(s, m(0), m(1), m(2), trans); !errors.Is(err, cublas.ErrShape) {
					require.NoError(t, errors.Join(err, s.Sync()), "%v", args)
					done++
				}
			}
		})
		require.Greater(t, done, 100)
	})
}
