package algo_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
)

func ExampleSort() {
	sorted := make([]float64, 5)
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		x := devmem.MakeFrom(s, []float64{2.5, math.Inf(-1), math.NaN(), -1, 0})
		if err := algo.Sort(s, x, x); err != nil {
			return err
		}
		return x.CopyTo(s, sorted)
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sorted)
	// Output: [NaN -Inf -1 0 2.5]
}

func ExampleDescending() {
	sorted := make([]int8, 4)
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		x := devmem.MakeFrom(s, []int8{3, -7, 12, 0})
		if err := algo.Sort(s, x, x, algo.Descending()); err != nil {
			return err
		}
		return x.CopyTo(s, sorted)
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sorted)
	// Output: [12 3 0 -7]
}

// Values that count from 0 come out as the order of the keys.
func ExampleSortPairs() {
	order := make([]uint32, 5)
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		scores := devmem.MakeFrom(s, []float32{0.5, 0.9, 0.1, 0.9, 0.7})
		index := devmem.MakeFrom(s, []uint32{0, 1, 2, 3, 4})
		if err := algo.SortPairs(s, scores, index, scores, index, algo.Descending()); err != nil {
			return err
		}
		return index.CopyTo(s, order)
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(order)
	// Output: [1 3 4 0 2]
}

func ExampleHistogram() {
	result := make([]int64, 4)
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		pixels := devmem.MakeFrom(s, []uint8{0, 63, 64, 200, 255, 255})
		counts := devmem.MakeUninit[int64](s, 4)
		if err := algo.Histogram(s, counts, pixels, 0, 256); err != nil {
			return err
		}
		return counts.CopyTo(s, result)
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
	// Output: [2 1 0 3]
}
