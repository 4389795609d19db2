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
