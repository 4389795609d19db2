package nccl_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/internal/core"
	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
	"github.com/purecuda/purecuda/views"
)

// BenchmarkAgainstRawNCCL compares each call with the bare C function, on a communicator with NCCL's defaults and a thread
// that keeps its context. x-raw is the ratio of the times until the work has ended, x-raw-enqueue until the calls have returned.
// x-raw-entering is x-raw against a caller that locks a thread and sets the context for each call, as any goroutine must.
// Two ranks are two processes on one GPU. Transpose is compared with an all-to-all of its shard, so with the sending alone.
func BenchmarkAgainstRawNCCL(b *testing.B) {
	for _, size := range []int{1, 2} {
		b.Run(fmt.Sprint("ranks=", size), func(b *testing.B) {
			p, child := newProcess(b, size)
			if !child {
				for _, setting := range environment(0) {
					name, value, _ := strings.Cut(setting, "=")
					b.Setenv(name, value)
				}
				p.spawn(1)
			}
			m := newMatch(p)
			if child {
				m.follow()
			} else {
				m.lead(b)
			}
		})
	}
}

var (
	rawLibrary = dl.Library{Env: libraryVariable, Candidates: func() ([]string, string) { return []string{"libnccl.so.2"}, "" }}
	rawProcs   = map[string]*dl.Proc{}
)

func rawProc(name string) *dl.Proc {
	if rawProcs[name] == nil {
		rawProcs[name] = &dl.Proc{Lib: &rawLibrary, Name: "nccl" + name}
	}
	return rawProcs[name]
}

func rawResult(r uintptr, err error) error {
	if err == nil && int32(r) != 0 {
		return fmt.Errorf("NCCL error %d", int32(r))
	}
	return err
}

// rawCall returns a function that makes the call, and does nothing else.
func rawCall(name string, args ...uintptr) func() error {
	var a [8]uintptr
	copy(a[:], args)
	p := rawProc(name)
	return func() error { return rawResult(p.Call12(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], 0, 0, 0, 0)) }
}

// A match is one rank of both communicators. Rank 0 leads: it tells the others which contest is next.
type match struct {
	rank
	raw      uintptr
	contests []contest
	order    *devmem.Var[int]
}

type contest struct {
	name      string
	bytes     int
	ours, raw func() error
}

func newMatch(p process) *match {
	m := &match{rank: p.join()}
	require.NoError(p.t, rawLibrary.Load())
	id := nccl.RawID(p.shareID("raw"))
	m.ok(m.s.Do(func(uintptr) error {
		return rawResult(rawProc("CommInitRank").CallStruct(id, 2, uintptr(unsafe.Pointer(&m.raw)), uintptr(p.size), uintptr(p.rank)))
	}))
	p.t.Cleanup(func() { m.ok(errors.Join(rawCall("CommDestroy", m.raw)(), m.Close())) })
	m.order = testkit.Keep(p.t, testkit.Must(devmem.NewVar(m.s, 0)))
	m.addContests(32)
	m.addContests(1024)
	if p.size == 1 { // where smaller calls only measure the host
		m.addContests(4096)
	}
	return m
}

// addContests adds every call, on side*side floats.
func (m *match) addContests(side int) {
	const ncclFloat32, ncclSum, root = 7, 0, 0
	n, ctx, s, c := side*side, m.ctx, m.s, m.Comm
	y, x := testkit.Alloc[float32](m.t, s, n), testkit.Alloc[float32](m.t, s, n)
	dst, src, all, block, stream := uintptr(y.Ptr()), uintptr(x.Ptr()), uintptr(n), uintptr(n/m.Size()), s.Handle()
	yBlock, xBlock := y.Range(0, int(block)), x.Range(0, int(block))
	add := func(name string, ours, raw func() error) {
		m.contests = append(m.contests, contest{fmt.Sprintf("%s/%dKiB", name, 4*n>>10), 4 * n, ours, raw})
	}
	add("AllReduce", func() error { return nccl.AllReduce(ctx, s, c, y, x, nccl.Sum) },
		rawCall("AllReduce", src, dst, all, ncclFloat32, ncclSum, m.raw, stream))
	add("Reduce", func() error { return nccl.Reduce(ctx, s, c, y, x, nccl.Sum, root) },
		rawCall("Reduce", src, dst, all, ncclFloat32, ncclSum, root, m.raw, stream))
	add("ReduceScatter", func() error { return nccl.ReduceScatter(ctx, s, c, yBlock, x, nccl.Sum) },
		rawCall("ReduceScatter", src, dst, block, ncclFloat32, ncclSum, m.raw, stream))
	add("Broadcast", func() error { return nccl.Broadcast(ctx, s, c, y, x, root) },
		rawCall("Broadcast", src, dst, all, ncclFloat32, root, m.raw, stream))
	add("AllGather", func() error { return nccl.AllGather(ctx, s, c, y, xBlock) },
		rawCall("AllGather", src, dst, block, ncclFloat32, m.raw, stream))

	start, end := rawCall("GroupStart"), rawCall("GroupEnd")
	send := rawCall("Send", src, all, ncclFloat32, uintptr(m.around(1)), m.raw, stream)
	recv := rawCall("Recv", dst, all, ncclFloat32, uintptr(m.around(-1)), m.raw, stream)
	ring := func(ctx context.Context) error {
		return errors.Join(nccl.Send(ctx, s, c, x, m.around(1)), nccl.Recv(ctx, s, c, y, m.around(-1)))
	}
	add("SendRecv", func() error { return nccl.Group(ctx, ring) }, func() error { return errors.Join(start(), send(), recv(), end()) })

	if rawLibrary.Has("ncclAlltoAll") {
		allToAll := rawCall("AlltoAll", src, dst, block, ncclFloat32, m.raw, stream)
		add("AllToAll", func() error { return nccl.AllToAll(ctx, s, c, y, x) }, allToAll)
		to, from := testkit.Must(views.NewMatrix(y, side*m.Size(), side/m.Size())), testkit.Must(views.NewMatrix(x, side, side))
		add("Transpose", func() error { return nccl.Transpose(ctx, s, c, to, from) }, allToAll)
	}
}

// agree returns the index that rank 0 gives.
func (m *match) agree(index int) int {
	m.ok(m.order.Set(m.s, index))
	m.ok(nccl.Broadcast(m.ctx, m.s, m.Comm, m.order, m.order, 0))
	m.ok(m.Sync(m.ctx))
	return testkit.Must(m.order.Get(m.s))
}

func (m *match) follow() {
	for index := m.agree(0); index >= 0; index = m.agree(0) {
		m.bout(m.contests[index])
	}
}

func (m *match) lead(b *testing.B) {
	defer m.agree(-1)
	for index, c := range m.contests {
		b.Run(c.name, func(b *testing.B) {
			m.ok(devmem.ResetPeak(m.Device()))
			m.bout(m.contests[m.agree(index)]) // connects
			var times, whole, enqueue, fair []float64
			for b.Loop() {
				ours, raw, entering := m.bout(m.contests[m.agree(index)])
				times, whole, enqueue = append(times, ours.ended), append(whole, ours.ended/raw.ended), append(enqueue, ours.returned/raw.returned)
				fair = append(fair, ours.ended/entering.ended)
			}
			usage := testkit.Must(devmem.Usage(m.Device()))
			b.ReportMetric(median(times), "ns/op")
			b.ReportMetric(median(whole), "x-raw")
			b.ReportMetric(median(enqueue), "x-raw-enqueue")
			b.ReportMetric(median(fair), "x-raw-entering")
			b.ReportMetric(float64(usage.Peak-usage.InUse)/float64(c.bytes), "scratch/shard")
		})
	}
}

// A lap is the nanoseconds for each call of a run.
type lap struct{ returned, ended float64 }

// bout runs the raw calls before and after ours, so that none gains from its place.
func (m *match) bout(c contest) (ours, raw, entering lap) {
	calls := 4.0 // processes that share a GPU wait milliseconds for their turn on it
	if m.Size() == 1 {
		calls = 32
	}
	run := func(call func() error, total *lap) error {
		start := time.Now()
		for range int(calls) {
			if err := call(); err != nil {
				return err
			}
		}
		total.returned += float64(time.Since(start)) / calls / 2
		err := m.s.Sync()
		total.ended += float64(time.Since(start)) / calls / 2
		return err
	}
	runRaw := func(uintptr) error { return run(c.raw, &raw) }
	dev := (*core.Device)(m.Device()).Backend()
	enter := func() error { return dev.Enter(c.raw) }
	m.ok(errors.Join(m.s.Do(runRaw), run(enter, &entering), run(c.ours, &ours), run(c.ours, &ours), run(enter, &entering), m.s.Do(runRaw)))
	return ours, raw, entering
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
