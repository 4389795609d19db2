package nvtx_test

import (
	"context"
	"fmt"
	"log"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/nvtx"
	"github.com/purecuda/purecuda/ops"
	"github.com/purecuda/purecuda/views"
)

// On a GPU, this profiles only the transpose, whatever other goroutines launch meanwhile:
//
//	ncu --nvtx --nvtx-include transpose/ ./program
func ExampleDo() {
	err := driver.CPU().Run(context.Background(), func(s *driver.Stream) error {
		src, dst := views.MakeMatrixFrom(s, []int32{1, 2, 3, 4}, 2, 2), views.MakeMatrixUninit[int32](s, 2, 2)
		nvtx.Do("transpose", func() {
			ops.Transpose(s, dst, src)
		})
		got, err := dst.Download(s)
		fmt.Println(got)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [1 3 2 4]
}

// The range covers a job's time in a queue, and ends on the goroutine that takes it.
func ExampleStart() {
	queue := make(chan nvtx.Range)
	go func() { queue <- nvtx.Start("queued") }()
	queued := <-queue
	queued.End()
	fmt.Println("taken")
	// Output: taken
}

func ExampleMark() {
	nvtx.Mark("weights loaded")
	// Output:
}

func ExampleEnabled() {
	for batch := range 3 {
		if nvtx.Enabled() {
			nvtx.Mark(fmt.Sprint("batch ", batch))
		}
	}
	// Output:
}
