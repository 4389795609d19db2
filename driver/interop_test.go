package driver_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/driver/drivertest"
	"github.com/purecuda/purecuda/internal/testing/dltest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func TestBorrowedStreamSharesItsOwnersOrder(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		owner := Must(dev.NewStream())
		borrowed := Must(dev.BorrowStream(owner.Handle()))
		x := Upload(t, owner, Ramp(0, 50))
		require.NoError(t, Add(borrowed, x, x, 1))
		require.NoError(t, borrowed.Close())
		assert.Equal(t, Ramp(1, 50), Must(x.Download(owner)))
		require.NoError(t, owner.Close())
		require.NoError(t, x.Free()) // must not touch the stream, which is gone

		null := Keep(t, Must(dev.BorrowStream(0)))
		y := Upload(t, null, Ramp(0, 50))
		require.NoError(t, Add(null, y, y, 2))
		assert.Equal(t, Ramp(2, 50), Must(y.Download(null)))
	})
	two := drivertest.NewGPUs(t, 2)
	Refused(t, Err(two[0].BorrowStream(two[1].Stream().Handle())), driver.ErrWrongDevice)
}

func TestBorrowedMemoryIsReleasedAfterItsWork(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		owner, released := Upload(t, s, Ramp(0, 64)), make(chan struct{})
		require.NoError(t, Add(s, owner, owner, 0))
		loan := Must(devmem.Borrow[uint32](dev, owner.Ptr()+8, 62, func() { close(released) }))
		release := Hold(t, s)
		require.NoError(t, Add(s, loan, loan, 100))
		require.NoError(t, loan.Free())
		select {
		case <-released:
			t.Error("released under running work")
		default:
		}
		release()
		<-released
		assert.Equal(t, append(Ramp(0, 2), Ramp(102, 62)...), Must(owner.Download(Stream(t, dev))), "the release orders any stream")

		Refused(t, Err(devmem.Borrow[uint32](dev, 4096, 1, nil)), driver.ErrArgument, "0x1000 is not the address of device memory")
		Refused(t, Err(devmem.Borrow[uint32](dev, owner.Ptr(), 1<<30, nil)), devmem.ErrRange, "pass the end")
		Refused(t, Err(devmem.Borrow[uint32](dev, owner.Ptr()+1, 1, nil)), devmem.ErrRange, "alignment")
	})
}

func TestUsesKeepsMemoryBehindARawAddress(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s, other, add := Stream(t, dev), Stream(t, dev), Kernel(dev, "add")
		src, dst := Must(devmem.Upload(other, Ramp(0, 4))), Alloc[uint32](t, s, 4)
		cfg := driver.Linear(4)
		cfg.Uses = []driver.Arg{src}
		release := Hold(t, s)
		require.NoError(t, add.Launch(s, cfg, dst, src.Ptr(), 4, 1))
		require.NoError(t, src.Free())
		Alloc[uint32](t, other, 4)
		release()
		assert.Equal(t, Ramp(1, 4), Must(dst.Download(s)))
		Refused(t, add.Launch(s, cfg, dst, src.Ptr(), 4, 1), devmem.ErrFreed)
	})
}

func TestDoRunsAForeignCall(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, dev *driver.Device) {
		s := Stream(t, dev)
		x := Upload(t, s, Ramp(0, 4))
		Refused(t, s.Do(func(raw uintptr) error {
			assert.Equal(t, s.Handle(), raw)
			return assert.AnError
		}, x), assert.AnError, "Stream.Do")
		if dev.Kind() == driver.KindCUDA {
			require.NoError(t, s.Do(func(raw uintptr) error {
				assert.Equal(t, cu.Success, cu.MemsetD32Async(cu.DevicePtr(x.Ptr()), 7, 3, cu.Stream(raw)))
				return nil
			}, x))
			assert.Equal(t, []uint32{7, 7, 7, 3}, Must(x.Download(s)))
		}
		require.NoError(t, x.Free())
		Refused(t, s.Do(func(uintptr) error { panic("called") }, x), devmem.ErrFreed)
	})
}

func TestForeignContextIsRestored(t *testing.T) {
	dev := drivertest.RealGPU(t)
	var foreign cu.Context
	require.NoError(t, dev.Stream().Do(func(uintptr) error {
		require.Equal(t, cu.Success, cu.CtxCreateV2(&foreign, 0, 0))
		require.Equal(t, cu.Success, cu.CtxPopCurrentV2(new(cu.Context)))
		return nil
	}))
	defer cu.CtxDestroyV2(foreign)
	checkContextIsRestored(t, dev, foreign)
}

func TestAnotherProcessImportsMemoryAndEvents(t *testing.T) {
	emu := drivertest.NewGPU(t).Stream()
	Refused(t, Err(devmem.Export(Keep(t, Must(devmem.AllocShared[uint32](emu, 4))))), driver.ErrUnsupported, "real GPU")
	Refused(t, Err(devmem.Export(Alloc[uint32](t, emu, 4))), driver.ErrArgument, "AllocShared")
	Refused(t, Err(emu.RecordShared()), driver.ErrUnsupported, "real GPU")
	Refused(t, Err(emu.Device().ImportEvent("purecuda1:event")), driver.ErrArgument, "damaged")

	dev := drivertest.RealGPU(t)
	s := dev.Stream()
	var x *devmem.Buffer[uint32]
	if !dltest.InChild(t, func() []string {
		x = Keep(t, Must(devmem.AllocShared[uint32](s, 1000)))
		require.NoError(t, x.CopyFrom(s, Ramp(0, 1000)))
		return []string{"HANDLES=" + Must(devmem.Export(x)) + " " + Must(Keep(t, Must(s.RecordShared())).Export())}
	}) {
		assert.Equal(t, Ramp(5, 1000), Must(x.Download(s)))
		return
	}
	memory, event, _ := strings.Cut(os.Getenv("HANDLES"), " ")
	Refused(t, Err(devmem.Import[uint64](dev, memory)), devmem.ErrElemType, "4 bytes")
	Refused(t, Err(devmem.Import[uint32](dev, event)), driver.ErrArgument, `"event"`)
	x = Keep(t, Must(devmem.Import[uint32](dev, memory+"\r\n")))
	require.NoError(t, s.Wait(Keep(t, Must(dev.ImportEvent(event)))))
	require.NoError(t, Add(s, x, x, 5))
	require.NoError(t, s.Sync())
}

func TestAStreamThatIsClosedDuringACallStillCounts(t *testing.T) {
	dev := drivertest.NewGPU(t)
	s := Must(dev.NewStream())
	x, out := Must(devmem.Upload(dev.Stream(), Ramp(1, 4))), Alloc[uint32](t, dev.Stream(), 4)
	foreign := Keep(t, Must(dev.BorrowStream(s.Handle())))
	var end *driver.Event
	require.NoError(t, s.Do(func(uintptr) error {
		require.NoError(t, Order(dev.Stream(), foreign))
		require.NoError(t, errors.Join(s.Sync(), s.Close()))
		UseOnManyStreams(t, x.Slice())
		require.NoError(t, Kernel(dev, "add").Launch(foreign, driver.Linear(4), out, x.Ptr(), 4, 0))
		end = Keep(t, Must(foreign.Record()))
		return nil
	}, x))
	require.NoError(t, x.Free())
	require.NoError(t, end.Sync())
	assert.Equal(t, Ramp(1, 4), Must(out.Download(dev.Stream())))
}

func TestABorrowedStreamIsLeftAloneAfterAFailedCall(t *testing.T) {
	for n, more := 1, true; more; n++ {
		dev := drivertest.NewGPU(t)
		owner := Must(dev.NewStream())
		borrowed, x := Must(dev.BorrowStream(owner.Handle())), Must(devmem.Alloc[uint32](dev.Stream(), 4))
		g := Must(dev.Capture(adding(x, 1)))
		more = drivertest.WithFailure(dev, n, func() { _ = g.Launch(borrowed) })
		require.NoError(t, errors.Join(borrowed.Close(), owner.Close(), g.Close(), x.Free(), devmem.Trim(dev)))
		assert.Zero(t, Must(devmem.Usage(dev)).Reserved, "after failing call %d", n)
	}
}
