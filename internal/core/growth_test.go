package core_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/core"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/internal/unwrap"
	"github.com/purecuda/purecuda/ops"
)

// A server has memory that outlives its requests.
type server struct {
	t            *testing.T
	dev          *driver.Device
	pool         *driver.StreamPool
	s            *driver.Stream
	table, arena *devmem.Buffer[uint32]
	pinned       *devmem.Pinned[uint32]
}

// pickBadRow spoils dst, which has one element.
func (v server) pickBadRow(s *driver.Stream, dst devmem.Slice[uint32]) error {
	return ops.SelectRows(s, dst, v.table.Slice(), v.table.Range(0, 1))
}

// syncSometimes keeps the work in flight short, and does nothing else to help.
func (v server) syncSometimes(i int) {
	if i%8 == 7 {
		if err := v.s.Sync(); !errors.Is(err, devmem.ErrRange) {
			require.NoError(v.t, err)
		}
	}
}

func TestNoListGrowsWithTheNumberOfRequests(t *testing.T) {
	const requests = 600
	limits := core.Census{
		"allocations": 3, "streams": 4, "polled streams": 150, "completions": 300, "error queues": 16,
		"logged errors": 17, "users": 150, "watches": 150, "writers": 300, "spoiled parts": 257,
	}
	for name, request := range map[string]func(v server, i int){
		"Runs that spoil shared memory": func(v server, i int) {
			Refused(v.t, v.dev.Run(v.t.Context(), func(s *driver.Stream) error { return v.pickBadRow(s, v.arena.Range(i, i+1)) }), devmem.ErrRange)
		},
		"Runs that download what they spoiled to pinned memory": func(v server, i int) {
			Refused(v.t, v.dev.Run(v.t.Context(), func(s *driver.Stream) error {
				x := devmem.Make[uint32](s, 1)
				return errors.Join(v.pickBadRow(s, x), devmem.Copy(s, v.pinned.Range(i, i+1), x))
			}), devmem.ErrRange)
		},
		"Runs that are abandoned": func(v server, _ int) {
			ctx, cancel := context.WithCancel(v.t.Context())
			ended := make(chan struct{})
			Refused(v.t, v.pool.Run(ctx, func(s *driver.Stream) error {
				defer cancel()
				return errors.Join(Add(s, devmem.Make[uint32](s, 1), v.table, 1), s.HostFunc(func() { ended <- struct{}{} }))
			}), context.Canceled)
			<-ended
		},
		"streams that are closed": func(v server, i int) {
			s := Must(v.dev.NewStream())
			require.NoError(v.t, v.pickBadRow(s, v.arena.Range(i, i+1)))
			e := Must(s.Record())
			require.NoError(v.t, errors.Join(s.Close(), e.Sync(), e.Close()))
		},
		"errors on one stream": func(v server, i int) {
			require.NoError(v.t, v.pickBadRow(v.s, v.arena.Range(i, i+1)))
			v.syncSometimes(i)
		},
		"pinned downloads that nobody awaits": func(v server, i int) {
			x := Must(devmem.AllocUninit[uint32](v.s, 1))
			require.NoError(v.t, errors.Join(v.pickBadRow(v.s, x.Slice()), devmem.Copy(v.s, v.pinned.Range(i, i+1), x), x.Free()))
			v.syncSometimes(i)
		},
	} {
		t.Run(name, func(t *testing.T) {
			drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
				dev = (*driver.Device)(core.NewDevice(dev.String(), (*core.Device)(dev).Backend(), nil)) // with empty lists
				t.Cleanup(func() { assert.NoError(t, devmem.Trim(dev)) })
				s := Stream(t, dev)
				v := server{
					t, dev, Keep(t, Must(dev.NewStreamPool(16))), s,
					Upload(t, s, []uint32{99}), Alloc[uint32](t, s, requests), Keep(t, Must(devmem.AllocPinned[uint32](dev, requests))),
				}
				require.NoError(t, s.Sync())
				for i := range requests {
					request(v, i)
				}
				allocs := []*core.Alloc{unwrap.Mem(v.table).Mem.Alloc(), unwrap.Mem(v.arena).Mem.Alloc(), unwrap.Span[uint32](v.pinned).Mem.Alloc()}
				assert.EventuallyWithT(t, func(t *assert.CollectT) { // a sweep may be under way
					for list, n := range core.TakeCensus((*core.Stream)(s), allocs...) {
						assert.LessOrEqual(t, n, limits[list], list)
					}
				}, 5*time.Second, time.Millisecond)
			})
		})
	}
}
