package algo_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/base/elem"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

var benchmarkLengths = []int{1 << 16, 1 << 22, 1 << 28}

// A copyFloor is memory for the copy that a call is compared with.
type copyFloor struct {
	s        *driver.Stream
	dst, src devmem.Slice[byte]
}

func newCopyFloor(b *testing.B) copyFloor {
	const most = 2 << 30
	s := Stream(b, drivertest.RealGPU(b))
	return copyFloor{s, Alloc[byte](b, s, most).Slice(), Alloc[byte](b, s, most).Slice()}
}

// report times call, which must read and write that many bytes in all, beside a copy that does.
func (f copyFloor) report(b *testing.B, bytes int, call func() error) {
	const calls = 10
	repeat := func(call func() error) func() error {
		return func() (err error) {
			for i := 0; i < calls && err == nil; i++ {
				err = call()
			}
			return err
		}
	}
	dst, src := f.dst.Range(0, bytes/2), f.src.Range(0, bytes/2)
	seconds := Compare(b, f.s, repeat(call), repeat(func() error { return devmem.Copy(f.s, dst, src) }))
	b.ReportMetric(seconds[0]/calls*1e9, "ns/op")
	b.ReportMetric(seconds[0]/seconds[1], "floors")
}

func BenchmarkTopK(b *testing.B) {
	f, r := newCopyFloor(b), rand.NewPCG(16, 7)
	host := make([]float32, benchmarkLengths[2])
	src := Alloc[float32](b, f.s, len(host)).Slice()
	for _, data := range []string{"random", "ascending", "equal"} {
		for i := range host {
			switch data {
			case "random":
				host[i] = float32(int32(r.Uint64())) * 0x1p-24
			case "ascending":
				host[i] = float32(i)
			default:
				host[i] = 1
			}
		}
		require.NoError(b, src.CopyFrom(f.s, host))
		for _, n := range benchmarkLengths {
			shapes := [][2]int{{n, 100}, {n, 10}, {32768, 128}, {1024, 8}}
			if n == len(host) {
				shapes = append(shapes, [2]int{1 << 20, 10}, [2]int{4096, 128}, [2]int{1000, 50})
			}
			if n == len(host) && data == "random" {
				shapes = append(shapes, [][2]int{{50257, 40}, {10_000, 100}, {2000, 5}, {256, 8}, {64, 4}, {8, 2}, {n, 500}, {n, 5000}}...)
			}
			for _, shape := range shapes {
				benchmarkTopK(b, f, data, Must(views.NewMatrixStride(src, shape[0], n/shape[0], shape[0])), shape[1])
			}
		}
		if data == "random" {
			benchmarkTopKOf[half.Float16](b, f, src)
			benchmarkTopKOf[int8](b, f, src)
			benchmarkTopKOf[float64](b, f, src)
		}
	}
}

func benchmarkTopKOf[T algo.Number](b *testing.B, f copyFloor, random devmem.Slice[float32]) {
	src := Alloc[T](b, f.s, random.Len())
	require.NoError(b, algo.Convert(f.s, src.Slice(), random))
	for _, rows := range []int{src.Len(), 32768} {
		benchmarkTopK(b, f, "random", Must(views.NewMatrix(src, rows, src.Len()/rows)), 100)
	}
}

func benchmarkTopK[T algo.Number](b *testing.B, f copyFloor, data string, src views.Matrix[T], k int) {
	b.Run(fmt.Sprintf("%T/%s/%d_of_%dx%d", *new(T), data, k, src.Rows(), src.Cols()), func(b *testing.B) {
		results := k * src.Cols()
		values, index := Must(views.NewMatrix(Alloc[T](b, f.s, results), k, src.Cols())), Must(views.NewMatrix(Alloc[uint32](b, f.s, results), k, src.Cols()))
		f.report(b, (src.Rows()*src.Cols()+results)*elem.Size[T]()+4*results, func() error { return algo.TopK(f.s, values, index, src) })
	})
}

func BenchmarkConvert(b *testing.B) {
	f := newCopyFloor(b)
	random := Upload(b, f.s, func() []uint64 {
		r, host := rand.NewPCG(16, 8), make([]uint64, 1<<22)
		for i := range host {
			host[i] = r.Uint64()
		}
		return host
	}()).Slice()
	for all := Must(devmem.Reinterpret[uint64](f.src)); all.Len() > 0; all = all.Range(random.Len(), all.Len()) {
		require.NoError(b, devmem.Copy(f.s, all.Range(0, random.Len()), random))
	}
	benchmarkConvert[half.Float16, float32](b, f, true)
	benchmarkConvert[float32, uint8](b, f, true)
	benchmarkConvert[float32, half.BFloat16](b, f, false)
	benchmarkConvert[half.BFloat16, float32](b, f, false)
	benchmarkConvert[uint8, float32](b, f, false)
	benchmarkConvert[half.Float16, uint8](b, f, false)
	benchmarkConvert[int8, half.Float16](b, f, false)
	benchmarkConvert[float32, float64](b, f, false)
	benchmarkConvert[int64, int32](b, f, false)
	benchmarkConvert[half.BFloat16, float64](b, f, false)
}

func benchmarkConvert[D, S algo.Number](b *testing.B, f copyFloor, allShapes bool) {
	dst, src := Must(devmem.Reinterpret[D](f.dst)), Must(devmem.Reinterpret[S](f.src))
	run := func(rows, cols, gap, offset int) {
		b.Run(fmt.Sprintf("%T_to_%T/%dx%d,gap=%d,offset=%d", *new(S), *new(D), rows, cols, gap, offset), func(b *testing.B) {
			to, from := Must(views.NewMatrixStride(dst, rows, cols, rows)), Must(views.NewMatrixStride(src.Range(offset, src.Len()), rows, cols, rows+gap))
			f.report(b, rows*cols*(elem.Size[D]()+elem.Size[S]()), func() error { return algo.Convert(f.s, to, from) })
		})
	}
	n := benchmarkLengths[2]
	if run(n, 1, 0, 0); allShapes {
		run(benchmarkLengths[1], 1, 0, 0)
		run(benchmarkLengths[0], 1, 0, 0)
		run(n, 1, 0, 1)
		run(4096, n/4096, 128, 0)
		run(1001, n/1001, 2, 0)
	}
}
