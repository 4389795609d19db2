package gpu

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func init() {
	_ = flag.Set("rapid.seed", "1") // the flag exists
}

func ramp(n int) []uint32 {
	x := make([]uint32, n)
	for i := range x {
		x[i] = uint32(i)
	}
	return x
}

func drawRange(t *rapid.T, n int) (start, end int) {
	start = rapid.IntRange(0, n).Draw(t, "start")
	return start, rapid.IntRange(start, n).Draw(t, "end")
}

func TestPartOfAMatrix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, cols := rapid.IntRange(0, 6).Draw(t, "rows"), rapid.IntRange(0, 6).Draw(t, "cols")
		stride := rows + rapid.IntRange(0, 2).Draw(t, "padding")
		row0, row1 := drawRange(t, rows)
		col0, col1 := drawRange(t, cols)
		m := NewMatrix(ramp(stride*cols), rows, cols, stride).Range(row0, row1, col0, col1)
		w := Wrapping[uint32]{m.data, m.stride, uint32(m.rows), uint32(m.cols)}
		var want []uint32
		for j := range col1 - col0 {
			require.Len(t, m.Col(j), row1-row0)
			for i := range row1 - row0 {
				n, v := len(want), uint32(row0+i+(col0+j)*stride)
				require.Equal(t, []uint32{v, v, v, v, v, v},
					[]uint32{m.At(i, j), m.Col(j)[i], *m.Linear(n), w.At(i-m.rows, j+2*m.cols), *w.Linear(n - m.Len()), uint32(ReinterpretMatrix[uint16](m).At(2*i, j))})
				want = append(want, v)
			}
		}
		require.Equal(t, want, slices.Collect(m.Values()))
	})
}

func TestPartOfAnArray(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dims, order := rapid.SliceOfN(rapid.IntRange(1, 3), 1, maxRank).Draw(t, "dims"), Order(rapid.IntRange(0, 1).Draw(t, "order"))
		cut := rapid.IntRange(0, len(dims)-1).Draw(t, "axis")
		start, end := drawRange(t, dims[cut])
		whole := NewArray(ramp(6561), order, dims...)
		part := whole.Range(cut, start, end)
		require.Equal(t, end-start, part.Dim(cut))

		var want []uint32
		for n := range whole.Len() {
			index, rest := make([]int, len(dims)), n
			for k := range dims {
				axis := k
				if order == RowMajor {
					axis = len(dims) - 1 - k
				}
				index[axis], rest = rest%dims[axis], rest/dims[axis]
			}
			if index[cut] -= start; index[cut] >= 0 && index[cut] < end-start {
				want = append(want, uint32(n))
				require.Equal(t, uint32(n), part.At(index...))
			}
		}
		require.Equal(t, want, slices.Collect(part.Values()))
		require.True(t, slices.Equal(Reinterpret[uint16](want), slices.Collect(ReinterpretArray[uint16](part).Values())))
	})
}

func TestPlanarParts(t *testing.T) {
	x := ramp(24)
	p := Planar[uint32]{NewMatrix(x, 3, 2, 4), 8, 3}.Chunk(1, 2).Col(1)
	p.Set(0, 0, 1, 99)
	assert.Equal(t, []int{2, 1, 3}, []int{p.Rows(), p.Cols(), p.Limbs()})
	assert.Equal(t, []uint32{99, 22}, []uint32{x[13], p.At(1, 0, 2)})
	assert.Equal(t, []uint32{21, 22}, p.Plane(2).Col(0))
}

func TestChecksSayWhatIsWrong(t *testing.T) {
	x := ramp(12)
	m, a, bytes := NewMatrix(x, 3, 3, 4), NewArray(x, RowMajor, 3, 4), Reinterpret[byte](x)
	p, tagged := PtrAndStride[uint32]{&x[0], 4, 11}, Tagged{&bytes[0], &bytes[40], 2, 4, 2}
	for message, f := range map[string]func(){
		"row -1 is out of range for 3 rows":                                                  func() { m.At(-1, 0) },
		"column 3 is out of range for 3 columns":                                             func() { m.Set(0, 3, 0) },
		"column -1 is out of range for 3 columns":                                            func() { m.Col(-1) },
		"index 9 is out of range for a Matrix of 9 elements":                                 func() { m.Linear(9) },
		"rows [2:1] are out of range for 3 rows":                                             func() { m.Chunk(2, -1) },
		"columns [-1:2] are out of range for 3 columns":                                      func() { m.Range(0, 1, -1, 2) },
		"there is no 5x1 Matrix with stride 4":                                               func() { NewMatrix(x, 5, 1, 4) },
		"a Matrix of 4 columns with stride 4 does not fit 12 elements":                       func() { NewMatrix(x, 1, 4, 4) },
		"a Matrix of 4611686018427387905 columns with stride 4 does not fit 12 elements":     func() { NewMatrix(x, 1, 1<<62+1, 4) },
		"index (3, 2) is out of range for a PtrAndStride over 11 elements":                   func() { p.At(3, 2) },
		"index (0, 4611686018427387904) is out of range for a PtrAndStride over 11 elements": func() { p.At(0, 1<<62) },
		"row 4 is out of range for a stride of 4":                                            func() { p.Set(4, 0, 0) },
		"index 1 is out of range for an empty Wrapping":                                      func() { Wrapping[int]{}.At(1, 0) },
		"limb 2 is out of range for 2 limbs":                                                 func() { Planar[uint32]{m, 1, 2}.At(0, 0, 2) },
		"got 1 indices for an Array of rank 2":                                               func() { a.At(0) },
		"index 4 is out of range for an axis of size 4":                                      func() { a.Set(0, 0, 4) },
		"index 0 is out of range for an Array of 0 elements":                                 func() { Array[int]{}.At() },
		"axis 2 is out of range for an Array of rank 2":                                      func() { a.Dim(2) },
		"[1:4] is out of range for an axis of size 3":                                        func() { a.Range(0, 1, 4) },
		"an Array of 13 elements does not fit 12":                                            func() { NewArray(x, ColMajor, 13) },
		"axis 1 of an Array cannot have size 9223372036854775807":                            func() { NewArray(x, ColMajor, 2, math.MaxInt) },
		"cannot reinterpret memory that starts 1 bytes past a multiple of 4":                 func() { Reinterpret[uint32](bytes[1:5]) },
		"cannot reinterpret 3 elements of 4 bytes as elements of 8 bytes":                    func() { ReinterpretMatrix[[2]uint32](m) },
		"cannot reinterpret an Array of rank 0 as elements of another size":                  func() { ReinterpretArray[byte](NewArray(x, RowMajor)) },
		"element 0 has tag 10, not 1":                                                        func() { TaggedAt[int32](tagged, 0, 1) },
		"tag 2 is out of range for a union of 2 types":                                       func() { TaggedSet(tagged, 0, 2, int32(0)) },
		"a type of 8 bytes is not in a union of 4 bytes":                                     func() { TaggedSet(tagged, 0, 1, int64(0)) },
		"index 1 is out of range for a Tagged of 1 elements":                                 func() { tagged.Chunk(1, 1).Tag(1) },
	} {
		assert.PanicsWithError(t, message, f)
	}
}
