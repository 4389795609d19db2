package nccl_test

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/half"
	"github.com/purecuda/purecuda/internal/sys/dl"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	"github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/nccl"
	"github.com/purecuda/purecuda/ops"
)

//go:embed testdata/fake.c
var fakeSource string

var (
	fakeLibrary = dl.Library{Env: libraryVariable}
	fakeLog     = dl.Proc{Lib: &fakeLibrary, Name: "fakeLog"}
	fakeMode    = dl.Proc{Lib: &fakeLibrary, Name: "fakeMode"}
	fakeBlocked = dl.Proc{Lib: &fakeLibrary, Name: "fakeBlocked"}
)

const libraryVariable = "PURECUDA_NCCL_LIBRARY"

// What the fake library or the peer does, as in fake.c.
const (
	well uintptr = iota
	neverJoins
	neverSplits
	neverCalls
	dies
	refuses
	refusesJoin
	awaitsAll
)

// withFake reports whether this is a process of the test's own, in which NCCL is the fake of that version.
func withFake(t *testing.T, version int) bool {
	child := dltest.InChild(t, func() []string {
		path := dltest.Build(t, "libnccl.so.2", fakeSource, "-w", "-pthread", fmt.Sprint("-DVERSION=", version))
		return []string{libraryVariable + "=" + path}
	})
	if child {
		require.NoError(t, fakeLibrary.Load())
	}
	return child
}

func setMode(mode uintptr) { testkit.Must(fakeMode.Call3(mode, 0, 0)) }

// logged returns the fake's calls since it was last asked.
func logged() string { return dl.StringAt(testkit.Must(fakeLog.Call3(0, 0, 0))) }

func awaitBlockedCall(t *testing.T) {
	require.Eventually(t, func() bool { return int32(testkit.Must(fakeBlocked.Call3(0, 0, 0))) == 1 }, longWait, time.Millisecond)
}

// fakeRank returns rank 1 of 3 on the fake library.
func fakeRank(t *testing.T) rank {
	setMode(well)
	logged()
	c := testkit.Must(nccl.JoinNative(t.Context(), drivertest.NewGPU(t), 1, 3))
	require.Equal(t, "init rank 1 of 3\nsplit guard\n", logged())
	t.Cleanup(func() {
		setMode(well)
		_ = c.Close() // the test may have closed or broken it
		assert.NotContains(t, logged(), "BUG")
	})
	return newRank(t, c)
}

// line is how the fake logs a call. A value that the call does not have is -1.
func (r rank) line(name string, dst, src uint64, n, dataType, op, peer, depth int) string {
	text := fmt.Sprintf("%s src=%#x dst=%#x n=%d type=%d op=%d peer=%d rank=%d stream=%#x depth=%d\n",
		name, src, dst, n, dataType, op, peer, r.Rank(), r.s.Handle(), depth)
	return strings.ReplaceAll(text, "=0x0 ", "=0 ")
}

func TestThroughFakeLibrary(t *testing.T) {
	if !withFake(t, 22809) {
		return
	}
	major, minor, patch, err := nccl.Version()
	require.NoError(t, err)
	assert.Equal(t, []int{2, 28, 9}, []int{major, minor, patch})

	t.Run("arguments", testFakeArguments)
	t.Run("types", testFakeTypes)
	t.Run("group on one thread", testFakeGroup)
	t.Run("concurrent calls", testFakeConcurrency)
	t.Run("no allocation", testFakeAllocations)
	t.Run("close", testFakeClose)
	t.Run("failed join", testFakeFailedJoin)
	t.Run("blocking setting", testFakeBlockingSetting)
	t.Run("blocked call", testFakeBlockedCall)
	t.Run("transpose loads first", testFakeTransposeLoadsFirst)
	t.Run("lost peer", testFakeLostPeer)
	t.Run("refused call", testFakeRefusal)
}

func testFakeArguments(t *testing.T) {
	r := fakeRank(t)
	ctx, s, c := r.ctx, r.s, r.Comm
	one, other, all, all2 := testkit.Alloc[int64](t, s, 5), testkit.Alloc[int64](t, s, 5), testkit.Alloc[int64](t, s, 15), testkit.Alloc[int64](t, s, 15)
	const ncclInt64 = 4
	expect := func(err error, name string, dst, src uint64, op, peer int) {
		t.Helper()
		require.NoError(t, err)
		assert.Equal(t, r.line(name, dst, src, 5, ncclInt64, op, peer, 0), logged())
	}
	expect(nccl.AllReduce(ctx, s, c, one, other, nccl.Max), "AllReduce", one.Ptr(), other.Ptr(), 2, -1)
	expect(nccl.Reduce(ctx, s, c, one, other, nccl.Min, 1), "Reduce", one.Ptr(), other.Ptr(), 3, 1)
	expect(nccl.Reduce(ctx, s, c, one, other, nccl.Prod, 2), "Reduce", 0, other.Ptr(), 1, 2)
	expect(nccl.ReduceScatter(ctx, s, c, one, all, nccl.Avg), "ReduceScatter", one.Ptr(), all.Ptr(), 4, -1)
	expect(nccl.Broadcast(ctx, s, c, one, other, 1), "Broadcast", one.Ptr(), other.Ptr(), -1, 1)
	expect(nccl.Broadcast(ctx, s, c, one, other, 2), "Broadcast", one.Ptr(), 0, -1, 2)
	expect(nccl.AllGather(ctx, s, c, all, one), "AllGather", all.Ptr(), one.Ptr(), -1, -1)
	expect(nccl.AllToAll(ctx, s, c, all, all2), "AlltoAll", all.Ptr(), all2.Ptr(), -1, -1)
	expect(nccl.Send(ctx, s, c, all.Range(2, 7), 2), "Send", 0, all.Ptr()+16, -1, 2)
	expect(nccl.Recv(ctx, s, c, one, 0), "Recv", one.Ptr(), 0, -1, 0)

	require.NoError(t, nccl.Send(ctx, s, c, one.Range(0, 0), 2))
	assert.Empty(t, logged())
}

func expectType[T any](r rank, count, dataType int) {
	x := testkit.Alloc[T](r.t, r.s, 3)
	require.NoError(r.t, nccl.Send(r.ctx, r.s, r.Comm, x, 0))
	assert.Equal(r.t, r.line("Send", 0, x.Ptr(), count, dataType, -1, 0, 0), logged(), "%v", x)
}

func testFakeTypes(t *testing.T) {
	type celsius float32
	r := fakeRank(t)
	expectType[int8](r, 3, 0)
	expectType[uint8](r, 3, 1)
	expectType[int32](r, 3, 2)
	expectType[uint32](r, 3, 3)
	expectType[int64](r, 3, 4)
	expectType[int](r, 3, 4)
	expectType[uint64](r, 3, 5)
	expectType[uint](r, 3, 5)
	expectType[nccl.Float16](r, 3, 6)
	expectType[half.Float16](r, 3, 6)
	expectType[float32](r, 3, 7)
	expectType[celsius](r, 3, 7)
	expectType[complex64](r, 6, 7)
	expectType[float64](r, 3, 8)
	expectType[complex128](r, 6, 8)
	expectType[nccl.BFloat16](r, 3, 9)
	expectType[half.BFloat16](r, 3, 9)
	expectType[uint16](r, 6, 1)
	expectType[[5]uint32](r, 60, 1)
}

func testFakeGroup(t *testing.T) {
	r := fakeRank(t)
	x, y := testkit.Alloc[uint8](t, r.s, 4), testkit.Alloc[uint8](t, r.s, 4)
	require.NoError(t, nccl.Group(r.ctx, func(ctx context.Context) error {
		runtime.LockOSThread() // so the other goroutine is on another thread
		defer runtime.UnlockOSThread()
		sent := make(chan error)
		go func() { sent <- nccl.Send(ctx, r.s, r.Comm, x, 2) }()
		require.NoError(t, <-sent)
		assert.Empty(t, logged())
		return nccl.Recv(ctx, r.s, r.Comm, y, 0)
	}))
	assert.Equal(t, "start\n"+r.line("Send", 0, x.Ptr(), 4, 1, -1, 2, 1)+r.line("Recv", y.Ptr(), 0, 4, 1, -1, 0, 1)+"end\n", logged())

	emulated := newRank(t, joinAll(t, drivertest.NewGPUs(t, 1))[0])
	z := testkit.Alloc[uint8](t, emulated.s, 4)
	testkit.Refused(t, nccl.Group(r.ctx, func(ctx context.Context) error {
		require.NoError(t, nccl.Send(ctx, r.s, r.Comm, x, 2))
		return nccl.AllReduce(ctx, emulated.s, emulated.Comm, z, z, nccl.Sum)
	}), driver.ErrWrongDevice, "a group cannot have calls on both")
}

// The fake logs BUG if two calls are in it at once.
func testFakeConcurrency(t *testing.T) {
	r := fakeRank(t)
	x := testkit.Alloc[uint8](t, r.s, 4)
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for range 20 {
				assert.NoError(t, nccl.Send(r.ctx, r.s, r.Comm, x, 0))
				assert.NoError(t, r.Sync(r.ctx))
			}
		})
	}
	callers.Wait()
	assert.Equal(t, strings.Repeat(r.line("Send", 0, x.Ptr(), 4, 1, -1, 0, 0), 160), logged())
}

func testFakeAllocations(t *testing.T) {
	r := fakeRank(t)
	x := testkit.Alloc[float32](t, r.s, 8)
	allocations := testing.AllocsPerRun(100, func() {
		if err := nccl.AllReduce(r.ctx, r.s, r.Comm, x.Range(0, 4), x.Range(4, 8), nccl.Sum); err != nil {
			t.Fatal(err)
		}
	})
	if !dltest.Race() {
		assert.Zero(t, allocations)
	}
}

func testFakeClose(t *testing.T) {
	const destroyed = "destroy work\ndestroy guard\n"
	r := fakeRank(t)
	require.NoError(t, r.Close())
	assert.Equal(t, destroyed, logged())

	testkit.Must(nccl.JoinNative(t.Context(), drivertest.NewGPU(t, drivertest.AllowLeaks()), 0, 1))
	var log string
	require.Eventually(t, func() bool {
		runtime.GC()
		log += logged()
		return strings.HasSuffix(log, destroyed)
	}, longWait, time.Millisecond, "a forgotten communicator was not released")
}

func testFakeFailedJoin(t *testing.T) {
	dev := drivertest.NewGPU(t)
	for mode, want := range map[uintptr]string{neverJoins: "abort guard\n", neverSplits: "split guard\nabort guard\nabort work\n"} {
		setMode(mode)
		_, err := nccl.JoinNative(within(t, 250*time.Millisecond), dev, 0, 2)
		testkit.Refused(t, err, context.DeadlineExceeded, "not all of the 2 ranks have joined")
		assert.Equal(t, "init rank 0 of 2\n"+want, logged())
	}
	setMode(refusesJoin)
	assert.ErrorContains(t, testkit.Err(nccl.JoinNative(t.Context(), dev, 0, 2)), "ncclCommInitRankConfig: ncclInvalidUsage (5)")
}

func testFakeBlockingSetting(t *testing.T) {
	dev := drivertest.NewGPU(t)
	setMode(well)
	logged()
	conf := filepath.Join(t.TempDir(), "nccl.conf")
	require.NoError(t, os.WriteFile(conf, []byte("NCCL_COMM_BLOCKING=1\n"), 0o644))
	t.Setenv("NCCL_CONF_FILE", conf)
	testkit.Refused(t, testkit.Err(nccl.JoinNative(t.Context(), dev, 0, 2)), driver.ErrUnsupported, conf+" sets NCCL_COMM_BLOCKING to 1")
	t.Setenv("NCCL_COMM_BLOCKING", "1")
	testkit.Refused(t, testkit.Err(nccl.JoinNative(t.Context(), dev, 0, 2)), driver.ErrUnsupported, "$NCCL_COMM_BLOCKING is 1")
	assert.Empty(t, logged())
}

func testFakeBlockedCall(t *testing.T) {
	for name, end := range map[string]func(r rank, cancel func()){
		"its context": func(_ rank, cancel func()) { cancel() },
		"Abort":       func(r rank, _ func()) { r.Abort() },
		"Sync": func(r rank, _ func()) {
			assert.ErrorIs(t, r.Sync(within(t, time.Millisecond)), context.DeadlineExceeded)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := fakeRank(t)
			x := testkit.Alloc[float32](t, r.s, 4)
			ctx, cancel := context.WithCancel(r.ctx)
			defer cancel()
			setMode(neverCalls)
			result := make(chan error)
			go func() { result <- nccl.AllReduce(ctx, r.s, r.Comm, x, x, nccl.Sum) }()
			awaitBlockedCall(t)
			logged()
			require.ErrorIs(t, nccl.Send(within(t, time.Millisecond), r.s, r.Comm, x, 0), context.DeadlineExceeded)
			require.NoError(t, r.Err(), "a call that only waited for its turn does no harm")

			end(r, cancel)
			require.ErrorIs(t, <-result, nccl.ErrAborted)
			require.NoError(t, r.Close())
			assert.Equal(t, "abort guard\nabort work\n", logged(), "the guard ends the call before the other is freed")
		})
	}
}

// On a GPU, a load that came after the exchange would wait for it, past any deadline.
func testFakeTransposeLoadsFirst(t *testing.T) {
	r := fakeRank(t)
	setMode(neverCalls)
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	r.ctx = ctx
	result := make(chan error)
	go func() { result <- transpose(6, 6)(r) }()
	awaitBlockedCall(t)
	calledDriver := drivertest.WithFailure(r.Device(), 1, func() { assert.NoError(t, ops.Preload(ctx, r.Device())) })
	assert.False(t, calledDriver, "some kernel was not loaded")
	cancel()
	require.ErrorIs(t, <-result, nccl.ErrAborted)
}

func testFakeLostPeer(t *testing.T) {
	r := fakeRank(t)
	x := testkit.Alloc[float32](t, r.s, 4)
	require.NoError(t, nccl.AllReduce(r.ctx, r.s, r.Comm, x, x, nccl.Sum))
	logged()
	setMode(dies)
	var log string
	require.Eventually(t, func() bool {
		log += logged()
		return log == "abort work\nabort guard\n"
	}, longWait, time.Millisecond, "nobody has asked, yet the kernels must end")

	var reported *nccl.Error
	require.ErrorAs(t, r.Err(), &reported)
	assert.Equal(t, &nccl.Error{Call: "ncclCommGetAsyncError", Code: 6, Name: "ncclRemoteError",
		Detail: "remote process exited; NCCL's last warning: a warning of two lines"}, reported)
	assert.ErrorIs(t, testkit.Err(x.Download(r.s)), nccl.ErrAborted)
	assert.ErrorIs(t, nccl.Send(r.ctx, r.s, r.Comm, x, 0), nccl.ErrAborted)
	assert.Empty(t, logged())
}

func testFakeRefusal(t *testing.T) {
	r := fakeRank(t)
	x := testkit.Alloc[uint8](t, r.s, 4)
	setMode(refuses)
	testkit.Refused(t, nccl.Group(r.ctx, func(ctx context.Context) error {
		require.NoError(t, nccl.Send(ctx, r.s, r.Comm, x, 0))
		return nccl.Send(ctx, r.s, r.Comm, x, 2)
	}), nccl.ErrAborted, "ncclSend: ncclInvalidUsage (5): invalid usage")
	require.NoError(t, r.Close())
	assert.Equal(t, "start\n"+r.line("Send", 0, x.Ptr(), 4, 1, -1, 0, 1)+"end\nabort work\nabort guard\n", logged())
}

// The fake logs BUG where these versions would crash, or leave a thread unusable.
func TestAbortsThroughOlderLibraries(t *testing.T) {
	for _, version := range []int{21805, 21903, 22501} {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			if withFake(t, version) {
				runtime.LockOSThread() // any abort on a goroutine of the package's own is then on another thread
				defer runtime.UnlockOSThread()
				testFakeFailedJoin(t)
				t.Run("blocked call", testFakeBlockedCall)
			}
		})
	}
}

func TestAllToAllThroughOlderLibrary(t *testing.T) {
	if !withFake(t, 21805) {
		return
	}
	r := fakeRank(t)
	dst, src := testkit.Alloc[uint32](t, r.s, 6), testkit.Alloc[uint32](t, r.s, 6)
	require.NoError(t, nccl.AllToAll(r.ctx, r.s, r.Comm, dst, src))
	want := "start\n"
	for peer := range 3 {
		block := func(b *devmem.Buffer[uint32]) uint64 { return b.Range(2*peer, 6).Ptr() }
		want += r.line("Send", 0, block(src), 2, 3, -1, peer, 1) + r.line("Recv", block(dst), 0, 2, 3, -1, peer, 1)
	}
	assert.Equal(t, want+"end\n", logged())
}
