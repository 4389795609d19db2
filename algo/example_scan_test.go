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

func ExampleScan() {
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		prices := views.MakeMatrixFrom(s, []float32{3, 1, 4, 1, 2, 7, 1, 8}, 4, 2)
		if err := algo.Scan(s, prices, prices, algo.Max[float32]()); err != nil {
			return err
		}
		highs, err := prices.Download(s)
		fmt.Println(highs)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [3 3 4 4 2 7 7 8]
}

func ExampleScanExclusive() {
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		lengths := devmem.MakeFrom(s, []int64{3, 1, 4, 1})
		offsets := devmem.Make[int64](s, lengths.Len())
		if err := algo.ScanExclusive(s, offsets, lengths, algo.Sum[int64]()); err != nil {
			return err
		}
		host, err := offsets.Download(s)
		fmt.Println(host)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [0 3 4 8]
}

func ExampleCompact() {
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		ids := devmem.MakeFrom(s, []uint32{10, 11, 12, 13, 14})
		keep := devmem.MakeFrom(s, []bool{false, true, true, false, true})
		count := devmem.Make[int64](s, 1)
		if err := algo.Compact(s, ids, count, ids, keep); err != nil {
			return err
		}
		n, err := count.At(s, 0)
		if err != nil {
			return err
		}
		kept, err := ids.Range(0, int(n)).Download(s)
		fmt.Println(kept)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [11 12 14]
}
