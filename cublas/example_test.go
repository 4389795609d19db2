package cublas_test

import (
	"context"
	"fmt"
	"log"

	"github.com/purecuda/purecuda/cublas"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/views"
)

// run makes a request on the CPU, which needs no cuBLAS. With driver.Default, a GPU would do the work.
func run(f func(s *driver.Stream) error) {
	if err := driver.CPU().Run(context.Background(), f); err != nil {
		log.Fatal(err)
	}
}

func ExampleGemm() {
	run(func(s *driver.Stream) error {
		a := views.MakeMatrixFrom(s, []float32{1, 2, 3, 4, 5, 6}, 2, 3) // column by column
		b := views.MakeMatrixFrom(s, []float32{1, 0, 0, 0, 1, 1}, 3, 2)
		c := views.MakeMatrixUninit[float32](s, 2, 2)
		cublas.Gemm(s, c, a, b)
		product, err := c.Download(s)
		fmt.Println(product)
		return err
	})
	// Output: [1 2 8 10]
}

// Each column of a is scored against a query. The halves are added up in float32.
func ExampleTransA() {
	h := half.ToFloat16
	run(func(s *driver.Stream) error {
		a := views.MakeMatrixFrom(s, []half.Float16{h(1), h(0), h(0), h(1), h(0.5), h(0.5)}, 2, 3)
		query := views.MakeMatrixFrom(s, []half.Float16{h(3), h(4)}, 2, 1)
		scores := views.MakeMatrixUninit[float32](s, 3, 1)
		cublas.Gemm(s, scores, a, query, cublas.TransA())
		got, err := scores.Download(s)
		fmt.Println(got)
		return err
	})
	// Output: [3 4 3.5]
}

// A column times a transposed column is their outer product.
func ExampleTransB() {
	run(func(s *driver.Stream) error {
		x := views.MakeMatrixFrom(s, []float64{1, 10}, 2, 1)
		outer := views.MakeMatrixUninit[float64](s, 2, 2)
		cublas.Gemm(s, outer, x, x, cublas.TransB())
		got, err := outer.Download(s)
		fmt.Println(got)
		return err
	})
	// Output: [1 10 10 100]
}

// Half of the product is added to what c holds.
func ExampleScale() {
	run(func(s *driver.Stream) error {
		a := views.MakeMatrixFrom(s, []float32{2, 0, 0, 4}, 2, 2)
		c := views.MakeMatrixFrom(s, []float32{100, 100, 100, 100}, 2, 2)
		cublas.Gemm(s, c, a, a, cublas.Scale(0.5, 1))
		got, err := c.Download(s)
		fmt.Println(got)
		return err
	})
	// Output: [102 100 100 108]
}

func ExampleTF32() {
	run(func(s *driver.Stream) error {
		a := views.MakeMatrixFrom(s, []float32{1, 2, 3, 4}, 2, 2)
		c := views.MakeMatrixUninit[float32](s, 2, 2)
		cublas.Gemm(s, c, a, a, cublas.TF32())
		got, err := c.Download(s)
		fmt.Println(got)
		return err
	})
	// Output: [7 10 15 22]
}

// One matrix of weights multiplies each of two row-major inputs.
func ExampleGemmBatched() {
	run(func(s *driver.Stream) error {
		inputs := views.MakeArrayFrom(s, []float32{1, 2, 3, 4}, views.RowMajor, 2, 1, 2)
		weights := views.MakeArrayFrom(s, []float32{1, 0, 10, 0, 1, 10}, views.RowMajor, 1, 2, 3)
		outputs := views.MakeArrayUninit[float32](s, views.RowMajor, 2, 1, 3)
		cublas.GemmBatched(s, outputs, inputs, weights)
		got, err := outputs.Download(s)
		fmt.Println(got)
		return err
	})
	// Output: [1 2 30 3 4 70]
}

// Attention scores for each head, with the heads left in the middle, where a projection puts them.
func ExampleBatchAxis() {
	const tokens, heads, dim = 2, 2, 1
	run(func(s *driver.Stream) error {
		q := views.MakeArrayFrom(s, []float32{1, 10, 2, 20}, views.RowMajor, tokens, heads, dim)
		k := views.MakeArrayFrom(s, []float32{3, 5, 4, 6}, views.RowMajor, tokens, heads, dim)
		scores := views.MakeArrayUninit[float32](s, views.RowMajor, tokens, heads, tokens)
		cublas.GemmBatched(s, scores, q, k, cublas.BatchAxis(1), cublas.TransB())
		got, err := scores.Download(s)
		fmt.Println(got)
		return err
	})
	// Output: [3 4 50 60 6 8 100 120]
}

func ExampleVersion() {
	major, minor, _, err := cublas.Version()
	if err != nil {
		log.Fatal(err) // it says where it looked
	}
	fmt.Printf("cuBLAS %d.%d\n", major, minor)
}
