package driver_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
	"github.com/purecuda/purecuda/views"
)

func blocksOf(blocks, threads int) driver.LaunchConfig {
	return driver.LaunchConfig{Grid: driver.Dim3{X: blocks}, Block: driver.Dim3{X: threads}}
}

func TestLaunchPassesEveryKindOfArgument(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		x, y := Upload(t, s, []float32{0, 1, 2, 3}), Upload(t, s, []float32{10, 20, 30})
		require.NoError(t, Kernel(dev, "saxpy").Launch(s, driver.Linear(3), int32(3), float32(2), x.Range(1, 4).ReadOnly(), y))
		assert.Equal(t, []float32{12, 24, 36}, Must(y.Download(s)))

		wide := Alloc[int64](t, s, 5)
		require.NoError(t, Kernel(dev, "widths").Launch(s, One, -128, -32768, math.MinInt32, math.MinInt64, 5.5, wide))
		assert.Equal(t, []int64{-128, -32768, math.MinInt32, math.MinInt64, 5}, Must(wide.Download(s)))

		words := Alloc[uint32](t, s, 5)
		require.NoError(t, Kernel(dev, "after_word").Launch(s, One, 1, struct{ words [4]uint32 }{[4]uint32{2, 3, 4, 5}}, words))
		assert.Equal(t, Ramp(1, 5), Must(words.Download(s)))
	})
}

func TestLaunchRefusesWrongArguments(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, a := dev.Stream(), float32(2)
		y, freed := Upload(t, s, []float32{1}), Upload(t, s, []float32{1})
		require.NoError(t, freed.Free())
		foreign := Upload(t, drivertest.NewGPU(t).Stream(), []float32{1})
		for _, tt := range []struct {
			args []any
			kind error
			text string
		}{
			{[]any{1, a, y}, driver.ErrArgument, "got 3 arguments, want 4: argument 4"},
			{[]any{1, a, y, y, y}, driver.ErrArgument, "got 5 arguments, want 4"},
			{[]any{1, 2.0, y, y}, driver.ErrArgument, "argument 2: got a float64 of 8 bytes, but the kernel takes a float32"},
			{[]any{1, 2, y, y}, driver.ErrArgument, "argument 2: got the int 2"},
			{[]any{1, uint32(2), y, y}, driver.ErrArgument, "argument 2: got a uint32"},
			{[]any{1 << 32, a, y, y}, driver.ErrArgument, "argument 1: 4294967296 does not fit"},
			{[]any{int64(1), a, y, y}, driver.ErrArgument, "argument 1: got a int64 of 8 bytes"},
			{[]any{[4]byte{}, a, y, y}, driver.ErrArgument, "argument 1: got a [4]uint8 aligned to 1"},
			{[]any{y, a, y, y}, driver.ErrArgument, "argument 1: got a device pointer"},
			{[]any{1, a, []float32{1}, y}, driver.ErrArgument, "argument 3: got a Go []float32"},
			{[]any{1, a, &a, y}, driver.ErrArgument, "argument 3: type *float32 holds a Go pointer"},
			{[]any{1, a, nil, y}, driver.ErrArgument, "argument 3: it is nil"},
			{[]any{1, a, (*devmem.Buffer[float32])(nil), y}, driver.ErrArgument, "argument 3: the memory is nil"},
			{[]any{1, a, views.NewVector(y), y}, driver.ErrArgument, "argument 3: got a Vector descriptor of 16 bytes"},
			{[]any{1, a, y.Range(0, 2), y}, devmem.ErrRange, "argument 3: Slice.Range: [0:2]"},
			{[]any{1, a, freed, y}, devmem.ErrFreed, "argument 3"},
			{[]any{1, a, foreign, y}, driver.ErrWrongDevice, "argument 3"},
		} {
			Refused(t, Kernel(dev, "saxpy").Launch(s, One, tt.args...), tt.kind, "kernel saxpy", tt.text)
		}
		Refused(t, Kernel(foreign.Device(), "nothing").Launch(s, One), driver.ErrWrongDevice, "loaded on emu")
		assert.Equal(t, []float32{1}, Must(y.Download(s)))
	})
}

func TestLaunchEnforcesTheLimits(t *testing.T) {
	type dim = driver.Dim3
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := dev.Stream()
		n := Keep(t, Must(devmem.NewVar[uint32](s, 0)))
		for text, cfg := range map[string]driver.LaunchConfig{
			"grid is -1x1x1":                   driver.Linear(-1),
			"X must be from 0 to 2147483647":   blocksOf(1<<31, 1),
			"Y must be from 0 to 65535":        {Grid: dim{X: 1, Y: 65536}, Block: dim{X: 1}},
			"block is 0x1x1":                   blocksOf(1, 0),
			"Z must be from 1 to 64":           {Grid: dim{X: 1}, Block: dim{X: 1, Z: 65}},
			"block 33x32x1 has 1056 threads":   {Grid: dim{X: 1}, Block: dim{X: 33, Y: 32}},
			"SharedBytes is -1":                {Grid: dim{X: 1}, Block: dim{X: 1}, SharedBytes: -1},
			"1048576 of dynamic shared memory": {Grid: dim{X: 1}, Block: dim{X: 1}, SharedBytes: 1 << 20},
			"must run all at once":             {Grid: dim{X: 1 << 20}, Block: dim{X: 1}, Cooperative: true},
		} {
			Refused(t, Kernel(dev, "count").Launch(s, cfg, n), driver.ErrArgument, text)
		}
		Refused(t, Kernel(dev, "narrow").Launch(s, blocksOf(1, 65), n), driver.ErrArgument, "at most 64")

		for _, cfg := range []driver.LaunchConfig{{}, driver.Linear(0), {Grid: dim{X: 2, Y: 3, Z: 5}, Block: dim{X: 7, Z: 11}}} {
			require.NoError(t, Kernel(dev, "count").Launch(s, cfg, n))
		}
		assert.Equal(t, uint32(2*3*5*7*11), Must(n.Get(s)))
	})
}

func TestLargeSharedMemoryIsOptedIn(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, k := dev.Stream(), Kernel(dev, "reverse")
		require.Equal(t, 16<<10, k.Attributes().SharedBytes)
		for _, bytes := range []int{min(40<<10, dev.Properties().MaxSharedPerBlock-16<<10), dev.Properties().MaxSharedPerBlock - 16<<10} {
			want := Ramp(0, bytes/4)
			x, cfg := Upload(t, s, want), blocksOf(1, 256)
			cfg.SharedBytes = bytes
			require.NoError(t, k.Launch(s, cfg, x, len(want)))
			slices.Reverse(want)
			assert.Equal(t, want, Must(x.Download(s)))
		}
	})
}

func TestOccupancyFollowsThreadsAndSharedMemory(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		k, p := Kernel(dev, "count"), dev.Properties()
		assert.Equal(t, p.MaxThreadsPerSM/256, Must(k.Occupancy(256, 0)))
		assert.Equal(t, 1, Must(k.Occupancy(32, p.MaxSharedPerBlock)))
		Refused(t, Err(k.Occupancy(0, 0)), driver.ErrArgument, "1 to 1024")

		threads, blocks, err := k.SuggestBlockSize(0)
		require.NoError(t, err)
		assert.Equal(t, p.MaxThreadsPerSM*p.Multiprocessors, threads*blocks)
		threads, _, err = Kernel(dev, "narrow").SuggestBlockSize(0)
		require.NoError(t, err)
		assert.Equal(t, 64, threads)
	})
}

func TestCooperativeLaunchSynchronisesTheGrid(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, cfg := dev.Stream(), blocksOf(6, 64)
		cfg.Cooperative = true
		out := Alloc[uint32](t, s, 6)
		require.NoError(t, Kernel(dev, "rotate").Launch(s, cfg, Alloc[uint32](t, s, 6), out))
		assert.Equal(t, []uint32{1, 2, 3, 4, 5, 0}, Must(out.Download(s)))
	})
}

func TestClusterLaunch(t *testing.T) {
	const ranks = `.version 7.8
.target sm_90
.address_size 64
.visible .entry ranks(.param .u64 out) {
	.reg .b64 %p;
	.reg .b32 %block, %rank;
	ld.param.u64 %p, [out];
	mov.u32 %block, %ctaid.x;
	mov.u32 %rank, %cluster_ctarank;
	mad.wide.u32 %p, %block, 4, %p;
	st.u32 [%p], %rank;
	ret;
}`
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, cfg := dev.Stream(), blocksOf(6, 1)
		cfg.Cluster.X = 3
		if !dev.Properties().Clusters {
			Refused(t, Kernel(dev, "nothing").Launch(s, cfg), driver.ErrUnsupported, "9.0")
			return
		}
		k, out := Must(Keep(t, Must(dev.LoadModule([]byte(ranks)))).Kernel("ranks")), Alloc[uint32](t, s, 6)
		require.NoError(t, k.Launch(s, cfg, out))
		assert.Equal(t, []uint32{0, 1, 2, 0, 1, 2}, Must(out.Download(s)))
		cfg.Cluster.X = 4
		Refused(t, k.Launch(s, cfg, out), driver.ErrArgument, "whole number of clusters")
	})
}

func TestArgsCheckWhatTheyAreTold(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s := dev.Stream()
	x := Upload(t, s, Ramp(0, 4))
	add := func(dst devmem.Mem[uint32], amount int) driver.Args {
		a := Kernel(dev, "add").Args(s)
		devmem.AddArg(a, dst, driver.Write)
		devmem.AddArg(a, x.ReadOnly(), driver.Read)
		driver.AddValue(a, uint64(4))
		a.Uint(amount)
		return a
	}
	Refused(t, add(x.ReadOnly(), 1).Launch(driver.Linear(4)), devmem.ErrReadOnly, "argument 1")
	Refused(t, add(x, -1).Launch(driver.Linear(4)), driver.ErrArgument, "-1 does not fit the kernel's unsigned 32-bit")
	a := add(x, 1)
	require.NoError(t, a.Launch(driver.Linear(4)))
	Refused(t, a.Launch(driver.Linear(4)), driver.ErrArgument, "launched before")
	assert.Equal(t, Ramp(1, 4), Must(x.Download(s)))

	out := Alloc[uint64](t, s, 3)
	inStruct := func(offset int) error {
		a := Kernel(dev, "echo3").Args(s)
		a.BeginStruct()
		a.Field(4)
		driver.AddValue(a, uint32(1))
		a.Field(offset)
		x.AddTo(a, driver.Read)
		a.EndStruct()
		out.AddTo(a, driver.Write)
		return a.Launch(One)
	}
	require.NoError(t, inStruct(16))
	assert.Equal(t, []uint64{1 << 32, 0, x.Ptr()}, Must(out.Download(s)))
	Refused(t, inStruct(17), driver.ErrArgument, "offset 17 does not fit")
	require.NoError(t, x.Free())
	Refused(t, inStruct(16), devmem.ErrFreed, "argument 1")
}

func TestLaunchAllocatesNothing(t *testing.T) { checkLaunchAllocatesNothing(t, drivertest.RealGPU(t)) }

func checkLaunchAllocatesNothing(t *testing.T, dev *driver.Device) {
	s, saxpy := Stream(t, dev), driver.NewLazyModule(PTX).Kernel("saxpy")
	y := Upload(t, s, []float32{0, 1})
	allocs := testing.AllocsPerRun(99, func() {
		a := saxpy.Args(s)
		a.Int(1)
		driver.AddValue(a, float32(1))
		devmem.AddArg(a, y.Range(1, 2), driver.Read)
		devmem.AddArg(a, y, driver.Write)
		if err := a.Launch(driver.Linear(1)); err != nil {
			t.Fatal(err)
		}
	})
	assert.Equal(t, []float32{100, 1}, Must(y.Download(s)))
	if !dltest.Race() {
		assert.Zero(t, allocs)
	}
}

func TestFaultIsSticky(t *testing.T) {
	t.Run("emu", func(t *testing.T) { checkFaultIsSticky(t, drivertest.NewGPU(t)) })
	t.Run("cuda", func(t *testing.T) {
		if drivertest.RealGPU(t); dltest.InChild(t, func() []string { return nil }) {
			checkFaultIsSticky(t, drivertest.RealGPU(t))
		}
	})
}

func checkFaultIsSticky(t *testing.T, dev *driver.Device) {
	s, other := dev.Stream(), Stream(t, dev)
	require.NoError(t, Kernel(dev, "poke").Launch(s, One, uint64(0), 8, 1))
	for _, err := range []error{s.Sync(), other.Sync(), Err(devmem.Alloc[byte](other, 1))} {
		Refused(t, err, driver.ErrFault, "CUDA_ERROR_ILLEGAL_ADDRESS (700)", "sticky", "first showed, in driver.Stream.Sync at ", "launch_test.go:")
	}
}

func TestFaultOnTheCPUGoesToWhoeverWaitsForIt(t *testing.T) {
	dev := driver.CPU()
	s, follower, bystander := Stream(t, dev), Stream(t, dev), Stream(t, dev)
	x := Upload(t, s, Ramp(0, 4))
	require.NoError(t, Kernel(dev, "poke").Launch(s, One, x, 16, 1))
	require.NoError(t, Order(s, follower))
	require.NoError(t, bystander.Sync())
	for _, waiter := range []*driver.Stream{follower, s} {
		Refused(t, waiter.Sync(), driver.ErrFault, "poke", "0 bytes past the end")
		assert.Equal(t, Ramp(0, 4), Must(x.Download(waiter)))
	}
}

func TestTheCPULosesNoFault(t *testing.T) {
	dev := driver.CPU()
	s := Must(dev.NewStream())
	x := Upload(t, s, Ramp(0, 4))
	var events []*driver.Event
	for _, offset := range []int{20, 24} {
		require.NoError(t, Kernel(dev, "poke").Launch(s, One, x, offset, 1))
		events = append(events, Keep(t, Must(s.Record())))
	}
	Hold(t, s)()
	require.NoError(t, s.Close())
	UseOnManyStreams(t, x.Range(0, 1))
	Refused(t, events[0].Sync(), driver.ErrFault, "4 bytes past the end")
	Refused(t, events[1].Sync(), driver.ErrFault, "8 bytes past the end")
}
