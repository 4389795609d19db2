package devmem_test

import (
	"fmt"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver/cu"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

func raw(r cu.Result) error {
	if r != cu.Success {
		return fmt.Errorf("the raw call gave %v", r)
	}
	return nil
}

// BenchmarkPlainCopy sets 1 GiB copies with a plain slice against pinned ones, and against the driver's own.
func BenchmarkPlainCopy(b *testing.B) {
	const size = 1 << 30
	dev := drivertest.RealGPU(b)
	s, host := Stream(b, dev), Must(devmem.HostFilled(size, byte(1)))
	x, pinned := Alloc[byte](b, s, size), Keep(b, Must(devmem.AllocPinned[byte](dev, size)))
	times := Compare(b, s,
		func() error { return x.CopyFrom(s, host) },
		func() error { return x.CopyTo(s, host) },
		func() error { return devmem.Copy[byte](s, x, pinned) },
		func() error { return devmem.Copy[byte](s, pinned, x) },
		func() error {
			return s.Do(func(stream uintptr) error {
				return raw(cu.MemcpyHtoDAsyncV2(cu.DevicePtr(x.Ptr()), unsafe.Pointer(&host[0]), size, cu.Stream(stream)))
			})
		})
	up, down, pinnedUp, pinnedDown, pageable := times[0], times[1], times[2], times[3], times[4]
	for unit, value := range map[string]float64{
		"up-GB/s": size / 1e9 / up, "down-GB/s": size / 1e9 / down, "up/pinned": pinnedUp / up, "down/pinned": pinnedDown / down,
		"up/pageable": pageable / up, "down/pageable": pageable / down,
	} {
		b.ReportMetric(value, unit)
	}
}

// BenchmarkAllocFree sets a warm AllocUninit and Free against the driver's asynchronous pair.
func BenchmarkAllocFree(b *testing.B) {
	const pairs = 1000
	dev := drivertest.RealGPU(b)
	s := Stream(b, dev)
	var pool cu.MemoryPool
	require.NoError(b, s.Do(func(uintptr) error {
		return raw(cu.PointerGetAttribute(unsafe.Pointer(&pool), cu.PointerAttributeMempoolHandle, cu.DevicePtr(Alloc[byte](b, s, 1).Ptr())))
	}))
	for _, size := range []int{256, 1 << 20, 1 << 30} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			ptr := new(cu.DevicePtr)
			times := Compare(b, s, func() (err error) {
				for i := 0; i < pairs && err == nil; i++ {
					err = Must(devmem.AllocUninit[byte](s, size)).Free()
				}
				return err
			}, func() error {
				return s.Do(func(stream uintptr) (err error) {
					for i := 0; i < pairs && err == nil; i++ {
						if err = raw(cu.MemAllocFromPoolAsync(ptr, uint64(size), pool, cu.Stream(stream))); err == nil {
							err = raw(cu.MemFreeAsync(*ptr, cu.Stream(stream)))
						}
					}
					return err
				})
			})
			b.ReportMetric(times[0]/pairs/time.Nanosecond.Seconds(), "ns/pair")
			b.ReportMetric(times[0]/times[1], "x-raw")
		})
	}
}
