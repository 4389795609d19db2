package gonumbench

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/purecuda/purecuda/internal/base/elem"
	"github.com/purecuda/purecuda/internal/ops/cpu"
)

func dense(values []float64, rows, cols int) cpu.Matrix {
	return cpu.Matrix{Data: elem.Bytes(values), Elem: 8, Rows: rows, Cols: cols, Stride: rows}
}

// BenchmarkTransposeAgainstGonum reports how many times as fast Transpose is as gonum, timed in turns.
// gonum always uses one core.
func BenchmarkTransposeAgainstGonum(b *testing.B) {
	b.Run("all-cores", func(b *testing.B) { transposeAgainstGonum(b, runtime.NumCPU()) })
	b.Run("one-core", func(b *testing.B) { transposeAgainstGonum(b, 1) })
}

func transposeAgainstGonum(b *testing.B, cores int) {
	for _, shape := range [][2]int{{4096, 4096}, {4001, 4999}, {500000, 37}} {
		rows, cols := shape[0], shape[1]
		b.Run(fmt.Sprintf("%dx%d", rows, cols), func(b *testing.B) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
			values, result := make([]float64, rows*cols), make([]float64, rows*cols)
			for i := range values {
				values[i] = float64(i)
			}
			// gonum is row-major, so its matrix over the same memory is the transpose.
			src, theirs := mat.NewDense(cols, rows, values), mat.NewDense(rows, cols, nil)
			race := func() (ours, gonum time.Duration) {
				start := time.Now()
				cpu.Transpose(dense(result, cols, rows), dense(values, rows, cols))
				ours = time.Since(start)
				theirs.Copy(src.T())
				return ours, time.Since(start) - ours
			}
			race() // maps the pages
			require.True(b, mat.Equal(theirs, mat.NewDense(rows, cols, result)))

			var ours, gonum time.Duration
			for b.Loop() {
				one, other := race()
				ours, gonum = ours+one, gonum+other
			}
			b.ReportMetric(float64(ours.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(gonum.Seconds()/ours.Seconds(), "x-gonum")
		})
	}
}
