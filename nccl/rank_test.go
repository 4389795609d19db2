package nccl_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
)

// longWait bounds every wait that should end, so that a fault fails a test and does not hang it.
const longWait = 2 * time.Minute

func within(t testing.TB, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), d)
	t.Cleanup(cancel)
	return ctx
}

// A rank is what a test needs to play one.
type rank struct {
	*nccl.Comm
	t   testing.TB
	ctx context.Context
	s   *driver.Stream
}

func newRank(t testing.TB, c *nccl.Comm) rank {
	return rank{c, t, within(t, longWait), testkit.Stream(t, c.Device())}
}

// around returns the rank that many places on, in a ring.
func (r rank) around(places int) int { return (r.Rank() + r.Size() + places) % r.Size() }

func (r rank) ok(err error) {
	r.t.Helper()
	require.NoError(r.t, err)
}

func upload[T any](r rank, host []T) *devmem.Buffer[T] { return testkit.Upload(r.t, r.s, host) }

// holds checks the contents of mem.
func holds[T any](r rank, mem devmem.Mem[T], want []T) {
	r.t.Helper()
	r.ok(r.Sync(r.ctx))
	got, err := devmem.SliceOf(mem).Download(r.s)
	r.ok(err)
	require.Equal(r.t, append([]T{}, want...), got, "%v of %v", mem, r.Comm)
}

func joinAll(t testing.TB, devs []*driver.Device) []*nccl.Comm {
	comms, err := nccl.JoinAll(within(t, longWait), devs)
	require.NoError(t, err)
	for _, c := range comms {
		t.Cleanup(func() { _ = c.Close() }) // the test may have closed or broken it
	}
	return comms
}

// emulatedRanks returns n ranks for one goroutine to drive.
func emulatedRanks(t testing.TB, n int) (ranks []rank) {
	for _, c := range joinAll(t, drivertest.NewGPUs(t, n)) {
		ranks = append(ranks, newRank(t, c))
	}
	return ranks
}

// play runs script for each rank, as a subtest on a goroutine of its own.
func play(t *testing.T, comms []*nccl.Comm, script func(rank)) {
	var running sync.WaitGroup
	for _, c := range comms {
		running.Go(func() {
			if !t.Run(fmt.Sprint("rank ", c.Rank()), func(t *testing.T) { script(newRank(t, c)) }) {
				c.Abort()
			}
		})
	}
	running.Wait()
}

// together runs f for each index at once, and returns the results.
func together(n int, f func(i int) error) []error {
	results := make([]error, n)
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() { results[i] = f(i) })
	}
	running.Wait()
	return results
}
