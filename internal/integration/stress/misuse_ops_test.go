package stress

import (
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

// oddShapes are the rows, columns and stride of valid matrices: some that fit each other, and some with huge numbers
// that take no memory.
var oddShapes = [][3]int{
	{1, 1, 1}, {2, 2, 2}, {2, 2, 3}, {4, 2, 4}, {2, 4, 2}, {4, 1, 4}, {1, 4, 1}, {0, 2, 0}, {2, 0, 2},
	{512, 1, math.MaxInt / 8}, {1, 512, 1},
	{2, 1, math.MaxInt / 8}, {1, 1, 1 << 40}, {0, math.MaxInt, 0}, {0, 1 << 62, 0}, {math.MaxInt / 8, 0, math.MaxInt / 8}, {1 << 40, 0, 1 << 40},
}

// oddViews returns a view of each kind for each of oddShapes that it can have.
func oddViews[T any](t *testing.T, s *driver.Stream) (all []any) {
	buffer := Alloc[T](t, s, 512)
	for _, shape := range oddShapes {
		m := Must(views.NewMatrixStride(buffer, shape[0], shape[1], shape[2]))
		all = append(all, m, m.Array(views.RowMajor), m.Array(views.ColMajor))
		if planes, err := views.PlanarOf(m, 2); err == nil {
			all = append(all, planes)
		}
	}
	return all
}

// validOperands returns what to try for a parameter of an operation. Its memory is valid, and no other parameter's.
func validOperands(t *testing.T, s *driver.Stream, typ reflect.Type) (all []reflect.Value) {
	if zero := reflect.Zero(typ); zero.CanInt() || zero.CanUint() {
		return candidates(typ, nil)
	}
	for _, sample := range slices.Concat(oddViews[word](t, s), oddViews[uint64](t, s), []any{
		s, []int{}, []int{0, 1}, []int{1, 0}, []int{1, 1}, []int{math.MinInt, math.MaxInt},
		devmem.HostOf([]word{}), devmem.HostOf([]word{1, 0}), devmem.HostOf([]word{0, 1, 1, math.MaxUint32}),
		Upload(t, s, []word{1, 0}), Upload(t, s, []word{0, 1, 1, math.MaxUint32}), Keep(t, Must(devmem.AllocPinned[word](s.Device(), 4))),
	}) {
		if v := reflect.ValueOf(sample); v.Type().AssignableTo(typ) {
			all = append(all, v)
		}
	}
	require.NotEmpty(t, all, "there is no sample of type %v", typ)
	return all
}

// eachCombination calls visit with chosen and one value from each of the lists, in every way.
func eachCombination(chosen []reflect.Value, lists [][]reflect.Value, visit func([]reflect.Value)) {
	if len(lists) == 0 {
		visit(chosen)
		return
	}
	for _, v := range lists[0] {
		eachCombination(append(chosen, v), lists[1:], visit)
	}
}

// Random arguments seldom get past an operation's checks. These have valid memory and no overlap,
// so that odd shapes and numbers reach launch planning and the kernels.
func TestNoShapesMakeAnOperationPanicOrFault(t *testing.T) {
	all := operations()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) {
			drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
				tryEveryShape(t, Stream(t, dev), reflect.ValueOf(all[name]))
				if dev.Kind() == driver.KindEmulated {
					require.NotEmpty(t, drivertest.Launched(dev), "no call got as far as a launch")
				}
			})
		})
	}
}

func tryEveryShape(t *testing.T, s *driver.Stream, f reflect.Value) {
	var lists [][]reflect.Value
	for i := range f.Type().NumIn() {
		lists = append(lists, validOperands(t, s, f.Type().In(i)))
	}
	call := f.Call
	if f.Type().IsVariadic() {
		call = f.CallSlice
	}
	eachCombination(nil, lists, func(args []reflect.Value) {
		var err error
		require.Empty(t, panicOrHang(func(args []reflect.Value) []reflect.Value {
			results := call(args)
			err, _ = results[len(results)-1].Interface().(error)
			return results
		}, args), "%v", args)
		require.NotErrorIs(t, err, devmem.ErrOverlap, "%v", args)
		var failure *driver.Error
		require.NotErrorAs(t, err, &failure, "the device, and not a check, refused %v", args)
		if err := s.Sync(); !errors.Is(err, devmem.ErrRange) { // that is a bad row index on the device
			require.NoError(t, err, "%v", args)
		}
	})
}
