package nccl_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
)

// scripts are what each rank does and expects, the same on the emulator, the CPU and real GPUs.
var scripts = []struct {
	name string
	run  func(rank)
}{
	{"reductions", playReductions},
	{"reduce", playReduce},
	{"reduce-scatter", playReduceScatter},
	{"broadcast", playBroadcast},
	{"all-gather", playAllGather},
	{"all-to-all", playAllToAll},
	{"ring", playRing},
	{"chain", playChain},
	{"stream order", playStreamOrder},
	{"free in a group", playFreeInGroup},
	{"transpose", playTranspose},
	{"split", playSplit},
}

func playScripts(t *testing.T, comms []*nccl.Comm) {
	for _, script := range scripts {
		t.Run(script.name, func(t *testing.T) { play(t, comms, script.run) })
	}
}

func TestScriptsInOneProcess(t *testing.T) {
	for _, n := range []int{1, 2, 3, 5} {
		t.Run(fmt.Sprint(n, " emulated"), func(t *testing.T) { playScripts(t, joinAll(t, drivertest.NewGPUs(t, n))) })
	}
	t.Run("3 on the CPU", func(t *testing.T) { playScripts(t, joinAll(t, slices.Repeat([]*driver.Device{driver.CPU()}, 3))) })
}

// An odd is an element whose size is no power of two, and which NCCL has no type for.
type odd [3]uint8

// odds returns a block that tells who sent it to whom.
func odds(from, to, n int) []odd {
	block := make([]odd, n)
	for i := range block {
		block[i] = odd{uint8(from + 1), uint8(to + 1), uint8(i % 251)}
	}
	return block
}

// blocks returns one block for each rank, end to end.
func blocks[T any](r rank, block func(rank int) []T) (all []T) {
	for rank := range r.Size() {
		all = append(all, block(rank)...)
	}
	return all
}

var lengths = []int{0, 1, 7, 5000}

func playBroadcast(r rank) {
	for i, n := range lengths {
		root := i % r.Size()
		dst, inPlace := testkit.Alloc[odd](r.t, r.s, n), upload(r, odds(r.Rank(), 0, n))
		var src devmem.Mem[odd]
		if r.Rank() == root {
			src = inPlace.ReadOnly()
		}
		r.ok(nccl.Broadcast(r.ctx, r.s, r.Comm, dst, src, root))
		r.ok(nccl.Broadcast(r.ctx, r.s, r.Comm, inPlace, inPlace, root))
		holds(r, dst, odds(root, 0, n))
		holds(r, inPlace, odds(root, 0, n))
	}
}

func playAllGather(r rank) {
	for _, n := range lengths {
		want := blocks(r, func(from int) []odd { return odds(from, 0, n) })
		dst := testkit.Alloc[odd](r.t, r.s, len(want)+2)
		r.ok(nccl.AllGather(r.ctx, r.s, r.Comm, dst.Range(1, 1+len(want)), upload(r, odds(r.Rank(), 0, n))))
		holds(r, dst, slices.Concat([]odd{{}}, want, []odd{{}}))

		inPlace := testkit.Alloc[odd](r.t, r.s, len(want))
		own := inPlace.Range(r.Rank()*n, (r.Rank()+1)*n)
		r.ok(own.CopyFrom(r.s, odds(r.Rank(), 0, n)))
		r.ok(nccl.AllGather(r.ctx, r.s, r.Comm, inPlace, own))
		holds(r, inPlace, want)
	}
}

func playAllToAll(r rank) {
	for _, n := range lengths {
		src := upload(r, blocks(r, func(to int) []odd { return odds(r.Rank(), to, n) }))
		dst := testkit.Alloc[odd](r.t, r.s, src.Len())
		r.ok(nccl.AllToAll(r.ctx, r.s, r.Comm, dst, src))
		holds(r, dst, blocks(r, func(from int) []odd { return odds(from, r.Rank(), n) }))
	}
}

// playRing passes messages of every length on in one group, where they must keep their order.
func playRing(r rank) {
	next, previous := r.around(1), r.around(-1)
	var received []*devmem.Buffer[odd]
	r.ok(nccl.Group(r.ctx, func(ctx context.Context) error {
		for i, n := range lengths {
			received = append(received, testkit.Alloc[odd](r.t, r.s, n))
			r.ok(nccl.Send(ctx, r.s, r.Comm, upload(r, odds(r.Rank(), i, n)), next))
		}
		return nccl.Group(ctx, func(ctx context.Context) error {
			for _, dst := range received {
				r.ok(nccl.Recv(ctx, r.s, r.Comm, dst, previous))
			}
			return nil
		})
	}))
	for i, dst := range received {
		holds(r, dst, odds(previous, i, dst.Len()))
	}
}

// playChain hands a block from the first rank to the last without groups, and each adds one.
func playChain(r rank) {
	x := upload(r, testkit.Ramp(0, 100))
	if r.Rank() > 0 {
		r.ok(nccl.Recv(r.ctx, r.s, r.Comm, x, r.Rank()-1))
	}
	r.ok(testkit.Add(r.s, x, x, 1))
	if r.Rank() < r.Size()-1 {
		r.ok(nccl.Send(r.ctx, r.s, r.Comm, x, r.Rank()+1))
	}
	holds(r, x, testkit.Ramp(r.Rank()+1, 100))
}

// playStreamOrder puts kernels on both sides of collectives, on two streams, with no wait on the host.
func playStreamOrder(r rank) {
	x, want := testkit.Alloc[uint32](r.t, r.s, 300), uint32(0)
	streams := []*driver.Stream{r.s, testkit.Stream(r.t, r.Device())}
	for i := range 4 {
		s := streams[i%2]
		r.ok(testkit.Add(s, x, x, 1))
		r.ok(nccl.AllReduce(r.ctx, s, r.Comm, x, x, nccl.Sum))
		r.ok(testkit.Order(s, streams[(i+1)%2]))
		want = (want + 1) * uint32(r.Size())
	}
	holds(r, x, slices.Repeat([]uint32{want}, 300))
}

// playFreeInGroup frees a source and closes the stream before the group ends, and tries to get that memory again.
func playFreeInGroup(r rank) {
	s := testkit.Stream(r.t, r.Device())
	src, dst := testkit.Upload(r.t, s, odds(r.Rank(), 0, 999)), testkit.Alloc[odd](r.t, s, 999)
	r.ok(nccl.Group(r.ctx, func(ctx context.Context) error {
		r.ok(errors.Join(nccl.Send(ctx, s, r.Comm, src, r.around(1)), nccl.Recv(ctx, s, r.Comm, dst, r.around(-1))))
		r.ok(src.Free())
		testkit.Alloc[odd](r.t, s, 999)
		return s.Close()
	}))
	holds(r, dst, odds(r.around(-1), 0, 999))
}

func playSplit(r rank) {
	// The even and the odd ranks, each in reverse.
	var team []uint32
	for other := r.Size() - 1; other >= 0; other-- {
		if other%2 == r.Rank()%2 {
			team = append(team, uint32(other))
		}
	}
	half, err := r.Split(r.ctx, r.Rank()%2, -r.Rank())
	r.ok(err)
	expectMembers(r, half, team)

	// All but the first, in their order since the keys tie.
	rest, err := r.Split(r.ctx, min(r.Rank(), 1)-1, 0)
	r.ok(err)
	if r.Rank() == 0 {
		assert.Nil(r.t, rest)
	} else {
		expectMembers(r, rest, testkit.Ramp(1, r.Size()-1))
	}
}

// expectMembers checks which ranks of the parent are in the child, and that the child's end leaves the parent alone.
func expectMembers(parent rank, child *nccl.Comm, want []uint32) {
	r := newRank(parent.t, child)
	require.Equal(r.t, [2]int{slices.Index(want, uint32(parent.Rank())), len(want)}, [2]int{r.Rank(), r.Size()})
	members := testkit.Alloc[uint32](r.t, r.s, r.Size())
	r.ok(nccl.AllGather(r.ctx, r.s, child, members, upload(r, []uint32{uint32(parent.Rank())})))
	holds(r, members, want)
	r.ok(child.Close())
	r.ok(parent.Err())
}
