package nccl_test

import (
	"context"
	"fmt"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
)

func TestGPUsOfOneProcess(t *testing.T) {
	inProcesses(t, 1, func(process) {
		comms := joinAll(t, testkit.Must(driver.Devices()))
		playScripts(t, comms)
	})
}

func TestGPUProcesses(t *testing.T) {
	for _, size := range []int{2, 3} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			inProcesses(t, size, func(p process) {
				r := p.join()
				playScripts(t, []*nccl.Comm{r.Comm})
				playGraph(r)
			})
		})
	}
}

// playGraph records a collective, closes the communicator, and launches the graph all the same.
func playGraph(r rank) {
	x := upload(r, []uint32{1, 2})
	graph, err := r.Device().Capture(func(s *driver.Stream) error {
		return nccl.Group(r.ctx, func(ctx context.Context) error { return nccl.AllReduce(ctx, s, r.Comm, x, x, nccl.Sum) })
	})
	r.ok(err)
	size := uint32(r.Size())
	r.ok(graph.Launch(r.s))
	holds(r, x, []uint32{size, 2 * size})
	r.ok(r.Close())
	r.ok(graph.Launch(r.s))
	r.ok(r.s.SyncContext(r.ctx))
	assert.Equal(r.t, []uint32{size * size, 2 * size * size}, testkit.Must(x.Download(r.s)))
	awaitEverybody(r)
	r.ok(graph.Close())
}

// awaitEverybody keeps a process from ending while NCCL still sends for it.
func awaitEverybody(r rank) {
	p, _ := newProcess(r.t, r.Size())
	p.signal(fmt.Sprint("done", r.Rank()), nil)
	for rank := range r.Size() {
		p.await(fmt.Sprint("done", rank))
	}
}

const deadline = 2 * time.Second

func TestGPUPeerNeverJoins(t *testing.T) {
	inProcesses(t, 1, func(p process) {
		_, err := nccl.Join(within(t, deadline), p.dev, p.shareID("id"), 0, 2)
		testkit.Refused(t, err, context.DeadlineExceeded, "not all of the 2 ranks have joined")
		expectUsable(t, p.dev.Stream())
	})
}

// A first call waits on the host, to connect; a later one waits in a kernel.
func TestGPUPeerFails(t *testing.T) {
	for _, test := range []struct {
		name            string
		connected, dies bool
	}{
		{"dies before the first call", false, true},
		{"never makes the first call", false, false},
		{"dies later", true, true},
		{"never makes a later call", true, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			inProcesses(t, 2, func(p process) {
				r := p.join()
				x := testkit.Alloc[float32](t, r.s, 1<<16)
				if test.connected {
					r.ok(nccl.AllReduce(r.ctx, r.s, r.Comm, x, x, nccl.Sum))
					r.ok(r.Sync(r.ctx))
				}
				if p.rank == 1 {
					p.await("ready")
					if !test.dies {
						p.await("done")
					}
					syscall.Exit(0) // with no farewell to NCCL, nor to package testing
				}
				p.signal("ready", nil)
				defer p.signal("done", nil)

				start, ctx := time.Now(), within(t, deadline)
				err := nccl.AllReduce(ctx, r.s, r.Comm, x, x, nccl.Sum)
				if err == nil {
					err = r.Sync(ctx)
					assert.ErrorIs(t, testkit.Err(x.Download(r.s)), nccl.ErrAborted)
				}
				t.Logf("after %v: %v", time.Since(start), err)
				require.ErrorIs(t, err, nccl.ErrAborted)
				assert.True(t, test.dies || ctx.Err() != nil)
				require.NoError(t, r.Close())
				t.Logf("closed after %v", time.Since(start))
				expectUsable(t, r.s)
			})
		})
	}
}

// The ranks are connected, so the exchange waits in a kernel, and no kernel of the transpose is loaded yet.
func TestGPUTransposeWithASilentPeer(t *testing.T) {
	inProcesses(t, 2, func(p process) {
		r := p.join()
		r.ok(grouped(send(1<<16, 1-p.rank), recv(1<<16, 1-p.rank))(r))
		r.ok(r.Sync(r.ctx))
		if p.rank == 1 {
			p.await("done")
			syscall.Exit(0)
		}
		defer p.signal("done", nil)
		r.ctx = within(t, deadline)
		err := transpose(64, 64)(r)
		if err == nil {
			err = r.Sync(r.ctx)
		}
		testkit.Refused(t, err, nccl.ErrAborted, context.DeadlineExceeded.Error())
		require.NoError(t, r.Close())
		expectUsable(t, r.s)
	})
}

// expectUsable runs a kernel, and a collective of a new communicator, on s.
func expectUsable(t *testing.T, s *driver.Stream) {
	r := newRank(t, joinAll(t, []*driver.Device{s.Device()})[0])
	r.s = s
	x, y := upload(r, make([]uint32, 10)), upload(r, make([]uint32, 10))
	r.ok(testkit.Add(s, x, x, 4))
	r.ok(nccl.AllReduce(r.ctx, s, r.Comm, y, x, nccl.Sum))
	holds(r, y, slices.Repeat([]uint32{4}, 10))
	r.ok(s.Sync())
}
