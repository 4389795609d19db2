package cpuops

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/purecuda/purecuda/internal/elem"
)

// BenchmarkTransposeAgainstGonum reports how many times as fast Transpose is as gonum, timed in turns.
func BenchmarkTransposeAgainstGonum(b *testing.B) {
	for _, shape := range [][2]int{{4096, 4096}, {4001, 4999}, {500000, 37}} {
		rows, cols := shape[0], shape[1]
		b.Run(fmt.Sprintf("%dx%d", rows, cols), func(b *testing.B) {
			values, ours := make([]float64, rows*cols), make([]float64, rows*cols)
			for i := range values {
				values[i] = float64(i)
			}
			// gonum is row-major, so its matrix over the same memory is the transpose.
			src, theirs := mat.NewDense(cols, rows, values), mat.NewDense(rows, cols, nil)
			race := func() (cpuops, gonum time.Duration) {
				start := time.Now()
				Transpose(Matrix{elem.Bytes(ours), 8, cols, rows, cols}, Matrix{elem.Bytes(values), 8, rows, cols, rows})
				cpuops = time.Since(start)
				theirs.Copy(src.T())
				return cpuops, time.Since(start) - cpuops
			}
			race() // maps the pages
			require.True(b, mat.Equal(theirs, mat.NewDense(rows, cols, ours)))

			var cpuops, gonum time.Duration
			for b.Loop() {
				one, other := race()
				cpuops, gonum = cpuops+one, gonum+other
			}
			b.ReportMetric(float64(cpuops.Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(gonum.Seconds()/cpuops.Seconds(), "x-gonum")
		})
	}
}
