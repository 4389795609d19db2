package devmem

import (
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// Stats describes a device's memory, in bytes. Pinned and borrowed memory do not count.
type Stats struct {
	InUse    int // allocated and not freed; what a graph holds is not freed yet
	Peak     int // the most that was in use, since the start or ResetPeak
	Reserved int // taken from the driver: what is in use, pending, or kept for reuse
	Limit    int // from SetLimit; 0 for none
	Free     int // on the whole device, which other programs may share
	Total    int
	Pending  int // freed, but behind work that has not ended; it is not in use, and cannot be reused yet
}

// Usage describes the memory of dev.
func Usage(dev *driver.Device) (Stats, error) {
	stats, err := (*core.Device)(dev).Stats()
	return Stats(stats), errs.In("devmem.Usage", err)
}

// ResetPeak lowers the peak to the memory in use.
func ResetPeak(dev *driver.Device) error {
	return errs.In("devmem.ResetPeak", (*core.Device)(dev).ResetPeak())
}

// Trim waits for pending frees to take effect, and gives the driver back all the memory that is kept for reuse.
// Until then the pool keeps what is freed, which spares the next allocation a slow call into the system.
func Trim(dev *driver.Device) error { return errs.In("devmem.Trim", (*core.Device)(dev).Trim()) }

// SetLimit makes allocations on dev fail with [driver.ErrOutOfMemory] if they would bring the memory in use
// above bytes. Memory that is allocated stays valid. 0 lifts the limit.
//
// On the stream of a [driver.Device.Run], pending memory counts too, and an allocation waits for it.
func SetLimit(dev *driver.Device, bytes int) error {
	return errs.In("devmem.SetLimit", (*core.Device)(dev).SetLimit(bytes))
}
