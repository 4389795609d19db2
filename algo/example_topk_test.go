package algo_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/purecuda/purecuda/algo"
	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/views"
)

func ExampleTopK() {
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		scores := views.MakeMatrixFrom(s, []float32{3, 9, 1, 7, 5, 2, 8, 8}, 4, 2)
		best, index := views.MakeMatrix[float32](s, 2, 2), views.MakeMatrix[uint32](s, 2, 2)
		if err := algo.TopK(s, best, index, scores); err != nil {
			return err
		}
		rows, err := index.Download(s)
		fmt.Println(rows)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [1 3 2 3]
}

func ExampleConvert() {
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		levels := devmem.MakeFrom(s, []float32{-4, 17.9, 300, float32(math.NaN())})
		pixels := devmem.Make[uint8](s, levels.Len())
		if err := algo.Convert(s, pixels, levels); err != nil {
			return err
		}
		host, err := pixels.Download(s)
		fmt.Printf("%d\n", host)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [0 17 255 0]
}
