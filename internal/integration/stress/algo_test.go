package stress

import (
	"errors"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

var algoFunctions = map[string]any{
	"ArgMax": algo.ArgMax[word, word], "ArgMin": algo.ArgMin[word, word], "Compact": algo.Compact[word], "Convert": algo.Convert[word, word],
	"Descending": algo.Descending, "Histogram": algo.Histogram[word], "Max": algo.Max[word], "Min": algo.Min[word], "Preload": algo.Preload,
	"Prod": algo.Prod[word], "Reduce": algo.Reduce[word], "ReduceRows": algo.ReduceRows[word], "Scan": algo.Scan[word],
	"ScanExclusive": algo.ScanExclusive[word], "Sort": algo.Sort[word], "SortPairs": algo.SortPairs[word, word], "Sum": algo.Sum[word],
	"TopK": algo.TopK[word, word],
}

// algoOperands returns values of the types that only algo takes, given matrices of four elements.
func algoOperands(m func() views.Matrix[word]) []any {
	return []any{
		Must(devmem.Reinterpret[int64](m().Vector())), Must(devmem.Reinterpret[bool](m().Vector())).Range(0, 4),
		m().Vector().Range(0, 2), algo.Sum[word](), algo.Descending(),
	}
}

// perLine gives the dst of a reduction of a square.
func perLine(sc *scene) []any { return []any{sc.slice(4)} }

func (sc *scene) counts() devmem.Mem[int64] { return Must(devmem.Reinterpret[int64](sc.slice(2))) }

func (sc *scene) flags() devmem.Mem[bool] {
	return Must(devmem.Reinterpret[bool](sc.mem([]word{0x01000101, 0, 0x01010101, 0x00000100})))
}

// withLong calls f with a column that takes several blocks, and so scratch memory.
func withLong(f func(c *fixture, x devmem.Slice[word]) error) func(*fixture) error {
	return func(c *fixture) error {
		x, err := devmem.Alloc[word](c.s, 9000)
		return using(x, err, func(x *devmem.Buffer[word]) error { return f(c, x.Slice()) })
	}
}

func reduceLong(c *fixture, x devmem.Slice[word]) error {
	return algo.Reduce(c.s, c.out.Range(0, 1), x, algo.Sum[word]())
}

func scanLong(c *fixture, x devmem.Slice[word]) error { return algo.Scan(c.s, x, x, algo.Sum[word]()) }

// Valid memory in odd shapes gets past the checks of memory, and so reaches launch planning and the kernels.
func TestNoShapesMakeAnAlgorithmPanicOrFault(t *testing.T) {
	for _, name := range []string{"ArgMax", "Convert", "Reduce", "ReduceRows", "Scan", "ScanExclusive", "TopK"} {
		t.Run(name, func(t *testing.T) {
			drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
				s, f, done := Stream(t, dev), reflect.ValueOf(algoFunctions[name]), 0
				lists := make([][]reflect.Value, f.Type().NumIn())
				for i := range lists {
					x := Alloc[word](t, s, 512)
					for _, v := range append(oddViews[word](t, s), s, algo.Max[word](), x.Range(0, 0), x.Range(0, 1), x.Range(1, 3), x.Range(0, 4), x.Slice()) {
						if v := reflect.ValueOf(v); v.Type().AssignableTo(f.Type().In(i)) {
							lists[i] = append(lists[i], v)
						}
					}
				}
				eachCombination(nil, lists, func(args []reflect.Value) {
					err, _ := f.Call(args)[0].Interface().(error)
					if !errors.Is(err, algo.ErrShape) && !errors.Is(err, devmem.ErrRange) {
						require.NoError(t, errors.Join(err, s.Sync()), "%v", args)
						done++
					}
				})
				require.Greater(t, done, 10)
			})
		})
	}
}
