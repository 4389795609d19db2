package views_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

// The texts are those of print(numpy.arange(n).reshape(dims, order=order)).
func TestSprintIsNumPys(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		for _, tt := range []struct {
			order views.Order
			dims  []int
			want  string
		}{
			{views.RowMajor, nil, "0"},
			{views.RowMajor, []int{2, 0}, "[]"},
			{views.RowMajor, []int{1001}, "[   0    1    2 ...  998  999 1000]"},
			{views.RowMajor, []int{30}, `
[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23
 24 25 26 27 28 29]`},
			{views.ColMajor, []int{2, 2, 3}, `
[[[ 0  4  8]
  [ 2  6 10]]

 [[ 1  5  9]
  [ 3  7 11]]]`},
			{views.ColMajor, []int{2, 7, 100}, `
[[[   0   14   28 ... 1358 1372 1386]
  [   2   16   30 ... 1360 1374 1388]
  [   4   18   32 ... 1362 1376 1390]
  ...
  [   8   22   36 ... 1366 1380 1394]
  [  10   24   38 ... 1368 1382 1396]
  [  12   26   40 ... 1370 1384 1398]]

 [[   1   15   29 ... 1359 1373 1387]
  [   3   17   31 ... 1361 1375 1389]
  [   5   19   33 ... 1363 1377 1391]
  ...
  [   9   23   37 ... 1367 1381 1395]
  [  11   25   39 ... 1369 1383 1397]
  [  13   27   41 ... 1371 1385 1399]]]`},
			{views.RowMajor, []int{600, 1, 2}, `
[[[   0    1]]

 [[   2    3]]

 [[   4    5]]

 ...

 [[1194 1195]]

 [[1196 1197]]

 [[1198 1199]]]`},
		} {
			a := Must(views.NewArray(Upload(t, s, Ramp(0, product(tt.dims))), tt.order, tt.dims...))
			assert.Equal(t, strings.TrimPrefix(tt.want, "\n"), Must(a.Sprint(s)), "%v", a)
		}
	})
}

type hexadecimal struct{ value uint8 }

func (h *hexadecimal) String() string { return fmt.Sprintf("%#x", h.value) }

func TestSprintOfEachView(t *testing.T) {
	s := drivertest.NewGPU(t).Stream()
	x := Upload(t, s, Ramp(0, 1000))
	m := Must(views.NewMatrix(x, 10, 100))
	assert.Len(t, strings.Fields(strings.Trim(Must(m.Vector().Sprint(s)), "[]")), 1000, "that many are not cut short")
	assert.Equal(t, "[[ 1 11 21]\n [ 2 12 22]]", Must(m.Range(1, 3, 0, 3).Sprint(s)))
	assert.Equal(t, "[21 22]", Must(m.Col(2).Chunk(1, 2).ReadOnly().Sprint(s)))
	assert.Equal(t, "[[ (0 10) (20 30)]\n [ (1 11) (21 31)]]", Must(Must(views.PlanarOf(m.Range(0, 2, 0, 4), 2)).Sprint(s)))
	assert.Equal(t, "[1.5  -2]", Must(views.NewVector(Upload(t, s, []half.Float16{half.ToFloat16(1.5), half.ToFloat16(-2)})).Sprint(s)))
	assert.Equal(t, "[0xff]", Must(views.NewVector(Upload(t, s, []hexadecimal{{255}})).Sprint(s)))

	tagged, buffer, err := views.AllocTagged(s, Must(views.NewUnion(int32(0), 0.0)), 2000)
	require.NoError(t, err)
	require.NoError(t, tagged.Set(s, 1998, 0.5))
	assert.Equal(t, "[  0   0   0 ...   0 0.5   0]", Must(tagged.Sprint(s)))

	for _, zero := range []interface {
		Sprint(*driver.Stream) (string, error)
	}{views.Vector[int]{}, views.Matrix[int]{}, views.Array[int]{}, views.Planar[int]{}, views.Tagged{}} {
		assert.Equal(t, "[]", Must(zero.Sprint(s)))
	}
	require.NoError(t, buffer.Free())
	Refused(t, Err(tagged.Sprint(s)), devmem.ErrFreed, "Tagged.Sprint")
	Refused(t, Err(m.Col(100).Sprint(s)), devmem.ErrRange, "Vector.Sprint", "column 100")
}
