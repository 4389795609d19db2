package nccl_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/nccl"
	"github.com/purecuda/purecuda/views"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// twoGPUs returns emulated ones, so that the examples run anywhere. driver.Devices returns the real ones.
func twoGPUs() []*driver.Device {
	first, err := driver.Open("emu:0")
	check(err)
	second, err := driver.Open("emu:1")
	check(err)
	return []*driver.Device{first, second}
}

// eachRank runs f on a goroutine for each of two ranks.
func eachRank(f func(ctx context.Context, s *driver.Stream, c *nccl.Comm)) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	comms, err := nccl.JoinAll(ctx, twoGPUs())
	check(err)
	var ranks sync.WaitGroup
	for _, c := range comms {
		ranks.Go(func() {
			defer c.Close()
			f(ctx, c.Device().Stream(), c)
		})
	}
	ranks.Wait()
}

func ExampleAllReduce() {
	eachRank(func(ctx context.Context, s *driver.Stream, c *nccl.Comm) {
		x, err := devmem.Upload(s, []float32{1, float32(c.Rank())})
		check(err)
		defer x.Free()
		check(nccl.AllReduce(ctx, s, c, x, x, nccl.Sum))
		check(c.Sync(ctx))
		fmt.Println(x.Download(s))
	})
	// Output:
	// [2 1] <nil>
	// [2 1] <nil>
}

func ExampleAllReduce_half() {
	eachRank(func(ctx context.Context, s *driver.Stream, c *nccl.Comm) {
		x, err := devmem.Upload(s, []half.BFloat16{half.ToBFloat16(1.5 * float32(c.Rank()))})
		check(err)
		defer x.Free()
		check(nccl.AllReduce(ctx, s, c, x, x, nccl.Avg))
		check(c.Sync(ctx))
		fmt.Println(x.Download(s))
	})
	// Output:
	// [0.75] <nil>
	// [0.75] <nil>
}

func ExampleAllReduce_inARun() {
	eachRank(func(ctx context.Context, _ *driver.Stream, c *nccl.Comm) {
		total := make([]int, 1)
		check(c.Device().Run(ctx, func(s *driver.Stream) error {
			x := devmem.MakeFrom(s, []int{1 + c.Rank()})
			_ = nccl.AllReduce(ctx, s, c, x, x, nccl.Sum) // its error sticks
			if err := c.Sync(ctx); err != nil {
				return err
			}
			return x.CopyTo(s, total)
		}))
		fmt.Println(total)
	})
	// Output:
	// [3]
	// [3]
}

// Each rank passes a value on to the next.
func ExampleGroup() {
	eachRank(func(ctx context.Context, s *driver.Stream, c *nccl.Comm) {
		x, err := devmem.Upload(s, []int{10 + c.Rank(), 0})
		check(err)
		defer x.Free()
		outgoing, incoming := x.Range(0, 1), x.Range(1, 2)
		next, previous := (c.Rank()+1)%c.Size(), (c.Rank()+c.Size()-1)%c.Size()
		check(nccl.Group(ctx, func(ctx context.Context) error {
			return errors.Join(
				nccl.Send(ctx, s, c, outgoing, next),
				nccl.Recv(ctx, s, c, incoming, previous))
		}))
		fmt.Println(x.Download(s))
	})
	// Unordered output:
	// [10 11] <nil>
	// [11 10] <nil>
}

// The matrix has the columns (0 1 2) on rank 0 and (3 4 5) on rank 1. Its transpose has three, so rank 0 gets two.
func ExampleTranspose() {
	const rows, cols = 3, 2
	eachRank(func(ctx context.Context, s *driver.Stream, c *nccl.Comm) {
		column, err := devmem.Upload(s, []int{3 * c.Rank(), 3*c.Rank() + 1, 3*c.Rank() + 2})
		check(err)
		defer column.Free()
		src := views.NewVector(column)

		start, end := nccl.Shard(rows, c.Rank(), c.Size())
		dst, memory, err := views.AllocMatrix[int](s, cols, end-start)
		check(err)
		defer memory.Free()
		check(nccl.Transpose(ctx, s, c, dst, src))
		fmt.Println(memory.Download(s))
	})
	// Unordered output:
	// [0 3 1 4] <nil>
	// [2 5] <nil>
}

// One process makes the ID and hands its text to the others, and then each joins.
func ExampleJoin() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	dev, rank, size := twoGPUs()[0], 0, 1
	made, err := nccl.NewID(dev)
	check(err)
	text := made.String()

	var id nccl.ID
	check(id.UnmarshalText([]byte(text)))
	c, err := nccl.Join(ctx, dev, id, rank, size)
	check(err)
	defer c.Close()
	fmt.Println(c)
	// Output: rank 0 of 1 on emu
}
