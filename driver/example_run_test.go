package driver_test

import (
	"context"
	"fmt"
	"time"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// A server turns small images on their side.
func ExampleStreamPool() {
	ctx := context.Background()
	dev, err := driver.Default()
	check(err)

	check(ops.Preload(ctx, dev))
	check(devmem.SetLimit(dev, 1<<30))
	pool, err := dev.NewStreamPool(8)
	check(err)
	defer pool.Close()
	defer devmem.SetLimit(dev, 0) //nolint:errcheck // 0 is always valid

	serve := func(ctx context.Context, result, pixels []byte, width, height int) error {
		return pool.Run(ctx, func(s *driver.Stream) error {
			src := views.MakeMatrixFrom(s, pixels, width, height)
			dst := views.MakeMatrixUninit[byte](s, height, width)
			ops.Transpose(s, dst, src) //nolint:errcheck // it sticks
			return dst.CopyTo(s, result)
		})
	}

	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	result := make([]byte, 6)
	fmt.Printf("%v %v\n", serve(ctx, result, []byte{1, 2, 3, 4, 5, 6}, 3, 2), result)
	fmt.Println(serve(ctx, result, []byte{1, 2, 3}, 3, 2))
	// Output:
	// <nil> [1 4 2 5 3 6]
	// views.MakeMatrixFrom: shape 3x2 has 6 elements, but the memory has 3
}
