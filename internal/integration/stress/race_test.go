package stress

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/nccl"
	"github.com/purecuda/purecuda/ops"
)

const defaultSeeds = 1

var (
	seeds     = flag.Int("seeds", defaultSeeds, "race each call with this many choices of arguments")
	firstSeed = flag.Uint64("first-seed", 0, "the first of those seeds")
)

// The model of a call is what it does when nothing disturbs it. When its stream, memory and other arguments are
// closed or freed meanwhile, or its context ends, it must do just that, or be refused and write nothing.
func TestEveryCallRacesFreeCloseAndCancellation(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		r, mostSteps := newRig(t, dev), 4
		if r.isBrief() {
			mostSteps = 2
		}
		eachSceneCall(t, dev, func(t *testing.T, name string, f reflect.Value) {
			for i := range uint64(*seeds) {
				m := r.newModel(t, name, f, *firstSeed+i)
				fate := rand.New(rand.NewPCG(m.seed, 1))
				m.check(t, fate, timing{})
				if m.steps == 0 || r.isBrief() && strings.HasPrefix(name, "nccl.") { // each abort costs a new communicator
					continue
				}
				m.check(t, fate, timing{stalled: true})
				for _, step := range fate.Perm(m.steps)[:min(m.steps, mostSteps)] {
					m.check(t, fate, timing{step: 1 + step})
				}
			}
		})
	})
}

// isBrief reports whether this is the usual run on a real GPU, where time is dear.
func (r *rig) isBrief() bool { return r.dev.Kind() == driver.KindCUDA && *seeds == defaultSeeds }

// A model is what an undisturbed call did.
type model struct {
	rig   *rig
	name  string
	f     reflect.Value
	seed  uint64
	about string // how to run it again

	outcome
	after [][]word
	steps int // its calls of the back end
}

func (r *rig) newModel(t *testing.T, name string, f reflect.Value, seed uint64) *model {
	m := &model{rig: r, name: name, f: f, seed: seed<<32 | uint64(crc32.ChecksumIEEE([]byte(name))), about: fmt.Sprint("-first-seed ", seed)}
	sc := r.newScene(t, name, m.seed, nil)
	err := sc.onStream(func() {
		args := sc.arguments(f)
		calls := r.spy.calls.Load()
		m.outcome = sc.invoke(f, args)
		m.steps = int(r.spy.calls.Load() - calls)
	})
	if m.after = sc.end(); !mayBeRefused[name] {
		require.NoError(t, errors.Join(m.err, err), "%s: the call needs special arguments", m.about)
	}
	return m
}

// A timing says when the victims of a scene are released. The zero timing is as the call begins, with no order between them.
type timing struct {
	step    int  // just before that call of the back end, which waits for them
	stalled bool // while the stream is held up by earlier work
}

func (m *model) check(t *testing.T, fate *rand.Rand, when timing) {
	sc := m.rig.newScene(t, m.name, m.seed, fate)
	var (
		got  outcome
		args []reflect.Value
		wait func()
	)
	runErr := sc.onStream(func() {
		args = sc.arguments(m.f)
		wait = sc.disturb(when, m.steps > 0)
		got = sc.invoke(m.f, args)
	})
	wait()
	contents := sc.end()

	about := fmt.Sprintf("%s, %+v: the call returned %v", m.about, when, got.err)
	for _, err := range []error{got.err, runErr} {
		require.True(t, err == nil || m.err != nil || isRefusal(err), "%s: %v is no refusal", about, err)
	}
	isWhole, isUntouched := agree(contents, m.after), agree(contents, sc.before())
	switch cancelled := errors.Is(got.err, context.Canceled); {
	case got.err == nil:
		require.True(t, isWhole, "%s: memory is %v, want %v", about, contents, m.after)
		m.checkValues(t, got, about)
	case cancelled && strings.HasSuffix(m.name, ".Run"): // what is enqueued still runs
		require.True(t, isWhole || isUntouched, "%s: memory is %v", about, contents)
	case cancelled && (len(sc.slices) > 0 || strings.HasPrefix(m.name, "views.Tagged.")): // a copy with a plain slice
		m.checkPartial(t, contents, sc.before(), about)
	default:
		require.True(t, isUntouched, "%s: memory is %v, want %v", about, contents, sc.before())
	}
	sc.checkReleases(args, got, about)
}

func isRefusal(err error) bool {
	return slices.ContainsFunc([]error{devmem.ErrFreed, driver.ErrClosed, context.Canceled, nccl.ErrAborted}, func(kind error) bool { return errors.Is(err, kind) })
}

func (m *model) checkValues(t *testing.T, got outcome, about string) {
	if !got.canFail && len(got.values) == 1 && reflect.ValueOf(got.values[0]).IsZero() {
		return // such as the length of a Mirror that was freed
	}
	require.Equal(t, m.values, got.values, about)
}

// checkPartial is for a copy that was cut short: each word has been copied, or has not.
func (m *model) checkPartial(t *testing.T, contents, before [][]word, about string) {
	for i := range contents {
		for k, element := range contents[i] {
			require.Contains(t, []word{before[i][k], m.after[i][k]}, element, about)
		}
	}
}

// checkReleases checks that each victim was released once: by the race, or else by the call.
func (sc *scene) checkReleases(args []reflect.Value, got outcome, about string) {
	releases := strings.HasSuffix(sc.name, ".Free") || strings.HasSuffix(sc.name, ".Close")
	for _, o := range sc.owned {
		switch {
		case !o.victim:
		case o.value == any(sc.s) && o.err != nil, o.value == any(sc.comm) && o.err != nil: // a Run closes its stream; work may be lost
			require.True(sc.t, isRefusal(o.err), "%s: %v", about, o.err)
		case releases && o.value == args[0].Interface():
			require.NotEqual(sc.t, got.err == nil, o.err == nil, "%s, and its rival %v", about, o.err)
		default:
			require.NoError(sc.t, o.err, about)
		}
	}
}

// disturb arranges for each victim to be released on a goroutine of its own, and for another request to end meanwhile.
// The call must follow at once. wait returns when all of that is over.
func (sc *scene) disturb(when timing, withBystander bool) (wait func()) {
	var victims, others sync.WaitGroup
	started, released := make(chan struct{}), make(chan struct{})
	start := sync.OnceFunc(func() { close(started) })
	if withBystander {
		sc.bystander(&others, started)
	}
	for _, o := range sc.owned {
		if delay := sc.fate.IntN(3); o.victim {
			victims.Go(func() {
				<-started
				for range delay {
					runtime.Gosched()
				}
				o.err = o.release()
			})
		}
	}
	others.Go(func() {
		victims.Wait()
		close(released)
	})
	releaseNow := func() {
		start()
		select {
		case <-released:
		case <-time.After(5 * time.Millisecond): // one of them waits for the call, or for the stream
		}
	}
	switch {
	case when.stalled:
		resume := make(chan struct{})
		require.NoError(sc.t, sc.s.HostFunc(func() { <-resume }))
		others.Go(func() {
			defer close(resume)
			time.Sleep(100 * time.Microsecond) // lets the call get as far as a wait
			releaseNow()
			time.Sleep(100 * time.Microsecond) // and lets that wait see that it was cancelled
		})
	case when.step > 0:
		var steps atomic.Int64
		before := func() {
			if steps.Add(1) == int64(when.step) {
				releaseNow()
			}
		}
		sc.spy.before.Store(&before)
	default:
		start()
	}
	return func() {
		sc.spy.before.Store(nil)
		start()
		others.Wait()
	}
}

// bystander begins a request that has nothing to do with the scene, and lets it end once resume is closed.
// Half of them have a bad row index, and must get just that error.
func (sc *scene) bystander(wg *sync.WaitGroup, resume <-chan struct{}) {
	row, enqueued := word(sc.fate.IntN(32)), make(chan struct{})
	wg.Go(func() {
		var got word
		err := sc.dev.Run(context.Background(), func(s *driver.Stream) (err error) {
			picked := devmem.MakeUninit[word](s, 1)
			assert.NoError(sc.t, ops.SelectRows(s, picked, sc.table.Slice(), devmem.MakeFrom(s, []word{row})))
			close(enqueued)
			if <-resume; row%2 == 0 || row < 16 {
				got, err = picked.At(s, 0)
			}
			return err
		})
		if row >= 16 {
			assert.ErrorIs(sc.t, err, devmem.ErrRange)
			assert.ErrorContains(sc.t, err, fmt.Sprintf("rows[0] is %d,", row))
		} else if assert.NoError(sc.t, err, "the bystander") {
			assert.Equal(sc.t, row, got, "the bystander")
		}
	})
	<-enqueued
}
