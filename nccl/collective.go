package nccl

import (
	"context"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/nccl/internal/link"
)

// AllReduce combines the src of all ranks, element by element, into the dst of each. dst may be exactly src.
func AllReduce[T any](ctx context.Context, s *driver.Stream, c *Comm, dst, src devmem.Mem[T], op Op) error {
	return enqueue(ctx, s, c, link.AllReduce, dst, src, op, 0)
}

// Reduce is [AllReduce] into the dst of rank root alone. The other ranks' dst is ignored, and may be nil.
func Reduce[T any](ctx context.Context, s *driver.Stream, c *Comm, dst, src devmem.Mem[T], op Op, root int) error {
	return enqueue(ctx, s, c, link.Reduce, dst, src, op, root)
}

// ReduceScatter combines block i of the src of all ranks into the dst of rank i.
// src holds one block of dst's length for each rank, and dst may be exactly this rank's.
func ReduceScatter[T any](ctx context.Context, s *driver.Stream, c *Comm, dst, src devmem.Mem[T], op Op) error {
	return enqueue(ctx, s, c, link.ReduceScatter, dst, src, op, 0)
}

// Broadcast copies the src of rank root to the dst of every rank. dst may be exactly src.
// The other ranks' src is ignored, and may be nil.
func Broadcast[T any](ctx context.Context, s *driver.Stream, c *Comm, dst, src devmem.Mem[T], root int) error {
	return enqueue(ctx, s, c, link.Broadcast, dst, src, 0, root)
}

// AllGather copies the src of rank i to block i of every rank's dst.
// dst holds one block of src's length for each rank, and src may be exactly this rank's.
func AllGather[T any](ctx context.Context, s *driver.Stream, c *Comm, dst, src devmem.Mem[T]) error {
	return enqueue(ctx, s, c, link.AllGather, dst, src, 0, 0)
}

// AllToAll copies block j of the src of rank i to block i of the dst of rank j.
// Both hold one block for each rank, and share no memory. For blocks of different lengths, use [Send] and [Recv] in a [Group].
func AllToAll[T any](ctx context.Context, s *driver.Stream, c *Comm, dst, src devmem.Mem[T]) error {
	return enqueue(ctx, s, c, link.AllToAll, dst, src, 0, 0)
}

// Send copies src to rank peer, which calls [Recv] with a dst of the same length. Messages to one peer arrive in order.
//
// A Send may wait for its Recv, so ranks that both send and receive do it in a [Group].
func Send[T any](ctx context.Context, s *driver.Stream, c *Comm, src devmem.Mem[T], peer int) error {
	return enqueue(ctx, s, c, link.Send, nil, src, 0, peer)
}

// Recv fills dst with what rank peer gives to [Send].
func Recv[T any](ctx context.Context, s *driver.Stream, c *Comm, dst devmem.Mem[T], peer int) error {
	return enqueue(ctx, s, c, link.Recv, dst, nil, 0, peer)
}
