package views_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"log"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/views"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleMatrix() {
	s := driver.CPU().Stream()
	buf, err := devmem.Upload(s, []int32{1, 2, 3, 4, 5, 6})
	check(err)
	defer buf.Free()

	m, err := views.NewMatrix(buf, 3, 2) // the columns are 1 2 3 and 4 5 6
	check(err)
	lower := m.Chunk(1, 2)
	host, err := lower.Download(s)
	check(err)
	fmt.Println(lower, host)
	fmt.Println(m.Chunk(2, 2).Col(0).Err())
	// Output:
	// Matrix[int32] 2x2 with stride 3 on cpu [2 3 5 6]
	// Matrix.Chunk: 2 rows from offset 2 on do not fit in 3
}

func ExampleReinterpret() {
	s := driver.CPU().Stream()
	whole := image.NewNRGBA(image.Rect(0, 0, 8, 8))
	whole.SetNRGBA(3, 2, color.NRGBA{R: 255, A: 255})
	img := whole.SubImage(image.Rect(2, 2, 6, 5)).(*image.NRGBA)

	pixels, buf, err := views.AllocMatrix[color.NRGBA](s, img.Rect.Dx(), img.Rect.Dy())
	check(err)
	defer buf.Free()
	bytes, err := views.Reinterpret[byte](pixels)
	check(err)
	check(bytes.CopyFromStride(s, img.Pix, img.Stride))
	fmt.Println(pixels.At(s, 1, 0))
	// Output: {255 0 0 255} <nil>
}

func ExampleArray() {
	s := driver.CPU().Stream()
	batch, buf, err := views.AllocArray[float32](s, views.RowMajor, 8, 3, 32, 32)
	check(err)
	defer buf.Free()

	one := batch.Index(5)
	fmt.Println(one.Range(0, 1, 3).Reshape(2, -1))
	fmt.Println(one.Index(0).Matrix())
	// Output:
	// Array[float32] 2x1024 row-major on cpu
	// Matrix[float32] 32x32 on cpu
}

func ExampleArray_Slice() {
	s := driver.CPU().Stream()
	buf, err := devmem.Upload(s, []int32{1, 2, 3, 4, 5, 6})
	check(err)
	defer buf.Free()
	a, err := views.NewArray(buf, views.RowMajor, 2, 3)
	check(err)

	second := a.Index(1)
	fmt.Println(second.Slice().Download(s))
	fmt.Println(second.Ptr()-a.Ptr(), "bytes in")
	fmt.Println(a.Range(1, 0, 2).Slice().Err())
	// Output:
	// [4 5 6] <nil>
	// 12 bytes in
	// Array.Slice: 2x2 has strides [3 1], so it has gaps
}

func ExampleArray_CopyFromSpan() {
	s := driver.CPU().Stream()
	cache, buf, err := views.AllocArray[int32](s, views.RowMajor, 2, 3, 2) // heads, tokens, features
	check(err)
	defer buf.Free()
	pinned, err := devmem.AllocPinned[int32](s.Device(), 4)
	check(err)
	defer pinned.Free()
	host, err := pinned.Host(context.Background())
	check(err)
	copy(host, []int32{1, 2, 3, 4})

	check(cache.Range(1, 1, 2).CopyFromSpan(s, pinned)) // token 1 of each head, in the background
	fmt.Println(buf.Download(s))
	// Output: [0 0 1 2 0 0 0 0 3 4 0 0] <nil>
}

func ExampleMatrix_Sprint() {
	s := driver.CPU().Stream()
	m, buf, err := views.AllocMatrix[float32](s, 1000, 1000)
	check(err)
	defer buf.Free()
	check(m.Set(s, 999, 1, 2.5))

	text, err := m.Sprint(s)
	check(err)
	fmt.Println(text)
	// Output:
	// [[  0   0   0 ...   0   0   0]
	//  [  0   0   0 ...   0   0   0]
	//  [  0   0   0 ...   0   0   0]
	//  ...
	//  [  0   0   0 ...   0   0   0]
	//  [  0   0   0 ...   0   0   0]
	//  [  0 2.5   0 ...   0   0   0]]
}

func ExamplePlanar() {
	s := driver.CPU().Stream()
	p, buf, err := views.AllocPlanar[uint32](s, 3, 1, 2) // three elements of two limbs
	check(err)
	defer buf.Free()

	check(p.Set(s, 1, 0, []uint32{7, 8}))
	fmt.Println(buf.Download(s))
	// Output: [0 7 0 0 8 0] <nil>
}

func ExampleTagged() {
	s := driver.CPU().Stream()
	union, err := views.NewUnion(int32(0), float64(0))
	check(err)
	mixed, buf, err := views.AllocTagged(s, union, 2)
	check(err)
	defer buf.Free()

	check(mixed.CopyFrom(s, []any{2.5, int32(7)}))
	fmt.Println(mixed.At(s, 0))
	// Output: 2.5 <nil>
}
