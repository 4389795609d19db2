package algo_test

import (
	"context"
	"fmt"
	"log"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/views"
)

func ExampleReduce() {
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		m := views.MakeMatrixFrom(s, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
		results := devmem.Make[int32](s, 3)
		if err := algo.Reduce(s, results, m, algo.Sum[int32]()); err != nil {
			return err
		}
		host, err := results.Download(s)
		fmt.Println(host)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [3 7 11]
}

func ExampleReduceRows() {
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		m := views.MakeMatrixFrom(s, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
		results := devmem.Make[int32](s, 2)
		if err := algo.ReduceRows(s, results, m, algo.Prod[int32]()); err != nil {
			return err
		}
		host, err := results.Download(s)
		fmt.Println(host)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [15 48]
}

func ExampleArgMax() {
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		m := views.MakeMatrixFrom(s, []float32{0.1, 0.7, 0.2, 0.4, 0.2, 0.4}, 3, 2)
		results := devmem.Make[uint32](s, 2)
		if err := algo.ArgMax(s, results, m); err != nil {
			return err
		}
		host, err := results.Download(s)
		fmt.Println(host)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [1 0]
}

func ExampleArgMin() {
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		m := views.MakeMatrixFrom(s, []float32{0.1, 0.7, 0.2, 0.4, 0.2, 0.4}, 3, 2)
		results := devmem.Make[int64](s, 2)
		if err := algo.ArgMin(s, results, m); err != nil {
			return err
		}
		host, err := results.Download(s)
		fmt.Println(host)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [0 1]
}

func ExamplePreload() {
	fmt.Println(algo.Preload(context.Background(), driver.CPU()))
	// Output: <nil>
}
