package main

import (
	"errors"
	"fmt"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/views"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func Example() {
	main()
	// Output: [12 24 36] <nil>
}

func ExampleDot() {
	s := must(driver.Default()).Stream()
	x, sum := must(devmem.Upload(s, []float32{1, 2, 3})), must(devmem.Alloc[float32](s, 1))
	defer x.Free()
	defer sum.Free()

	check(Dot(s, sum, x.Len(), x, x))
	fmt.Println(sum.Download(s))
	// Output: [14] <nil>
}

func ExampleFindPeak() {
	s := must(driver.Default()).Stream()
	x, peak := must(devmem.Upload(s, []float32{3, 9, 4, 9})), must(devmem.Alloc[Peak](s, 1))
	defer x.Free()
	defer peak.Free()

	check(FindPeak(s, peak, x.Len(), x))
	fmt.Println(peak.Download(s))
	// Output: [{9 1}] <nil>
}

func ExampleSoftmax() {
	s := must(driver.Default()).Stream()
	x := must(devmem.Upload(s, []float32{1, 2, 3, 500, 500, 0}))
	defer x.Free()
	m := must(views.NewMatrix(x, 3, 2))

	check(Softmax(s, driver.LaunchConfig{Grid: driver.Dim3{X: m.Cols()}}, m))
	fmt.Printf("%.3f\n", must(m.Download(s)))
	// Output: [0.090 0.245 0.665 0.500 0.500 0.000]
}

func Example_panic() {
	s := must(driver.Default()).Stream()
	x := must(devmem.Alloc[float32](s, 3))
	defer x.Free()

	check(Saxpy(s, 4, x, 2, x))
	err := s.Sync()
	fmt.Println(errors.Is(err, driver.ErrPanic))
	fmt.Println(err)
	// Output:
	// true
	// Stream.Sync: kernel Saxpy panicked at github.com/purecuda/purecuda/examples/gokernel/kernels.go:11, index 3: runtime error: index out of range [3] with length 3
}
