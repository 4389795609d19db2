package main

import (
	"context"
	"fmt"
	"io"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/nccl"
	"github.com/purecuda/purecuda/views"
)

// An element holds its own place in the matrix.
type element struct{ Row, Col int32 }

// work is what each rank does, wherever it runs.
func work(ctx context.Context, out io.Writer, c *nccl.Comm, rows, cols int) error {
	got, err := transpose(ctx, c, rows, cols)
	if err != nil {
		return err
	}
	firstRow, _ := nccl.Shard(rows, c.Rank(), c.Size())
	right := 0
	for i, e := range got {
		if e == (element{int32(firstRow + i/cols), int32(i % cols)}) {
			right++
		}
	}
	if right, err = sum(ctx, c, right); err != nil {
		return err
	}
	if right != rows*cols {
		return fmt.Errorf("only %d of %d elements are in their place", right, rows*cols)
	}
	if c.Rank() == 0 {
		fmt.Fprintf(out, "%v: transposed %dx%d, and all %d elements are in their place\n", c, rows, cols, right)
	}
	return nil
}

// transpose fills this rank's columns of the matrix, and returns its columns of the transpose.
func transpose(ctx context.Context, c *nccl.Comm, rows, cols int) ([]element, error) {
	s := c.Device().Stream()
	firstCol, endCol := nccl.Shard(cols, c.Rank(), c.Size())
	firstRow, endRow := nccl.Shard(rows, c.Rank(), c.Size())
	src, srcMemory, err := views.AllocMatrix[element](s, rows, endCol-firstCol)
	if err != nil {
		return nil, err
	}
	defer srcMemory.Free()
	dst, dstMemory, err := views.AllocMatrix[element](s, cols, endRow-firstRow)
	if err != nil {
		return nil, err
	}
	defer dstMemory.Free()

	host := make([]element, srcMemory.Len())
	for i := range host {
		host[i] = element{int32(i % rows), int32(firstCol + i/rows)}
	}
	if err := src.CopyFrom(s, host); err != nil {
		return nil, err
	}
	if err := nccl.Transpose(ctx, s, c, dst, src); err != nil {
		return nil, err
	}
	if err := c.Sync(ctx); err != nil { // unlike a download, it gives up when ctx ends
		return nil, err
	}
	return dstMemory.Download(s)
}

// sum adds up one number from each rank.
func sum(ctx context.Context, c *nccl.Comm, n int) (int, error) {
	s := c.Device().Stream()
	total, err := devmem.NewVar(s, n)
	if err != nil {
		return 0, err
	}
	defer total.Free()
	if err := nccl.AllReduce(ctx, s, c, total, total, nccl.Sum); err != nil {
		return 0, err
	}
	if err := c.Sync(ctx); err != nil {
		return 0, err
	}
	return total.Get(s)
}
