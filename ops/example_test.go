package ops_test

import (
	"fmt"
	"log"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// matrixOf uploads a matrix that is given row by row.
func matrixOf[T any](s *driver.Stream, rows ...[]T) views.Matrix[T] {
	var columns []T
	for j := range rows[0] {
		for _, row := range rows {
			columns = append(columns, row[j])
		}
	}
	return must(views.NewMatrix(must(devmem.Upload(s, columns)), len(rows), len(rows[0])))
}

func zeros[T any](s *driver.Stream, rows, cols int) views.Matrix[T] {
	m, _, err := views.AllocMatrix[T](s, rows, cols)
	return must(m, err)
}

// show prints a matrix row by row.
func show[T any](s *driver.Stream, m views.Matrix[T]) {
	for i := range m.Rows() {
		row := make([]T, m.Cols())
		check(m.Chunk(i, 1).CopyTo(s, row))
		fmt.Println(row)
	}
}

func ExampleTranspose() {
	s := must(driver.Default()).Stream()
	src := matrixOf(s, []int32{1, 2, 3}, []int32{4, 5, 6})
	dst := zeros[int32](s, 3, 2)
	check(ops.Transpose(s, dst, src))
	show(s, dst)
	// Output:
	// [1 4]
	// [2 5]
	// [3 6]
}

func ExampleTransposePad() {
	s := must(driver.Default()).Stream()
	dst := zeros[int32](s, 4, 3)
	check(ops.TransposePad(s, dst, matrixOf(s, []int32{1, 2, 3}, []int32{4, 5, 6})))
	show(s, dst)
	// Output:
	// [1 4 0]
	// [2 5 0]
	// [3 6 0]
	// [0 0 0]
}

func ExamplePad() {
	s := must(driver.Default()).Stream()
	dst := zeros[int32](s, 3, 3)
	check(ops.Pad(s, dst, matrixOf(s, []int32{1, 2}, []int32{3, 4})))
	show(s, dst)
	// Output:
	// [1 2 0]
	// [3 4 0]
	// [0 0 0]
}

func ExamplePad_inPlace() {
	s := must(driver.Default()).Stream()
	m := matrixOf(s, []int32{1, 2, 3}, []int32{4, 5, 6})
	check(ops.Pad(s, m, m.Range(0, 1, 0, 2)))
	show(s, m)
	// Output:
	// [1 2 0]
	// [0 0 0]
}

// A chunk is a matrix like any other, and two chunks of one matrix do not overlap.
func ExampleCopy() {
	s := must(driver.Default()).Stream()
	m := matrixOf(s, []int32{1, 2}, []int32{3, 4}, []int32{5, 6})
	check(ops.Copy(s, m.Chunk(2, 1), m.Chunk(0, 1)))
	check(ops.Fill(s, m.Chunk(1, 1), 9))
	show(s, m)
	// Output:
	// [1 2]
	// [9 9]
	// [1 2]
}

func ExampleRotatePad() {
	s := must(driver.Default()).Stream()
	src, dst := must(devmem.Upload(s, []int32{1, 2, 3, 4})), must(devmem.Alloc[int32](s, 6))
	check(ops.RotatePad(s, views.NewVector(dst), views.NewVector(src), 2))
	fmt.Println(must(dst.Download(s)))
	// Output: [2 3 0 4 1 0]
}

func ExampleLift() {
	s := must(driver.Default()).Stream()
	column := must(devmem.Upload(s, []int32{1, 2, 3, 4, 5, 6}))
	check(ops.Lift(s, views.NewVector(column).Chunk(0, 5), 2))
	fmt.Println(must(column.Download(s)))
	// Output: [1 2 1 2 1 6]
}

func ExampleCollapse() {
	s := must(driver.Default()).Stream()
	src, dst := must(devmem.Upload(s, []int32{1, 2, 3, 4, 5})), must(devmem.Alloc[int32](s, 3))
	check(ops.Collapse(s, views.NewVector(dst), views.NewVector(src), 2))
	fmt.Println(must(dst.Download(s)))
	// Output: [1 3 5]
}

func ExampleBitReverse() {
	s := must(driver.Default()).Stream()
	column := must(devmem.Upload(s, []int32{0, 1, 2, 3, 4, 5, 6, 7}))
	v := views.NewVector(column)
	check(ops.BitReverse(s, v, v))
	fmt.Println(must(column.Download(s)))
	// Output: [0 4 2 6 1 5 3 7]
}

func ExampleBroadcast() {
	s := must(driver.Default()).Stream()
	dst := zeros[int32](s, 2, 5)
	check(ops.Broadcast(s, dst, matrixOf(s, []int32{1, 2})))
	show(s, dst)
	// Output:
	// [1 2 1 2 1]
	// [1 2 1 2 1]
}

func ExampleSelectRows() {
	s := must(driver.Default()).Stream()
	src := matrixOf(s, []int32{1, 2}, []int32{3, 4}, []int32{5, 6})
	dst := zeros[int32](s, 2, 2)
	check(ops.SelectRows(s, dst, src, devmem.HostOf([]uint32{2, 0})))
	show(s, dst)
	fmt.Println(ops.SelectRows(s, dst, src, devmem.HostOf([]uint32{2, 3})))
	// Output:
	// [5 6]
	// [1 2]
	// ops.SelectRows: rows[1] is 3, but src has 3 rows
}

// Each column of the table is the embedding of one token.
func ExampleSelectCols() {
	s := must(driver.Default()).Stream()
	table := matrixOf(s, []float32{0, 1, 2}, []float32{0.5, 1.5, 2.5})
	tokens := must(devmem.Upload(s, []uint32{2, 0, 2, 1}))
	dst := zeros[float32](s, 2, 4)
	check(ops.SelectCols(s, dst, table, tokens))
	show(s, dst)
	// Output:
	// [2 0 2 1]
	// [2.5 0.5 2.5 1.5]
}

func ExampleSplit() {
	type extension [2]uint32
	s := must(driver.Default()).Stream()
	src := matrixOf(s, []extension{{1, 2}, {5, 6}}, []extension{{3, 4}, {7, 8}})
	dst := zeros[uint32](s, 2, 4)
	check(ops.Split(s, dst, src))
	show(s, dst)
	// Output:
	// [1 2 5 6]
	// [3 4 7 8]
}

// From channels first to channels last, for one image of 3 channels and 1x2 pixels.
func ExamplePermute() {
	s := must(driver.Default()).Stream()
	planes, pixels := must(devmem.Upload(s, []byte("RrGgBb"))), must(devmem.Alloc[byte](s, 6))
	nchw := must(views.NewArray(planes, views.RowMajor, 1, 3, 1, 2))
	nhwc := must(views.NewArray(pixels, views.RowMajor, 1, 1, 2, 3))
	check(ops.Permute(s, nhwc, nchw, 0, 2, 3, 1))
	fmt.Println(string(must(pixels.Download(s))))
	// Output: RGBrgb
}
