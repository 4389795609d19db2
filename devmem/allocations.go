package devmem

import (
	"fmt"

	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/base/errs"
	"github.com/purecuda/purecuda/internal/core"
)

// An Allocation describes memory that has not been freed.
type Allocation struct {
	Kind  string // such as "device memory" or "pinned memory"
	Bytes int
	// Call is the function that made it, such as "devmem.Alloc", and File and Line are where the program called that.
	// They are zero unless [TrackAllocations] was on at the time.
	Call, File string
	Line       int
}

// String gives the size, the kind, and the place if that is known.
func (a Allocation) String() string {
	text := fmt.Sprintf("%s of %s", errs.Bytes(a.Bytes), a.Kind)
	if a.File == "" {
		return text
	}
	return fmt.Sprintf("%s, made by %s at %s:%d", text, a.Call, a.File, a.Line)
}

// Allocations lists the memory of dev, of every kind, that has not been freed, oldest first.
// Empty allocations and the library's own buffers are left out.
func Allocations(dev *driver.Device) ([]Allocation, error) {
	live, err := (*core.Device)(dev).Allocations()
	var all []Allocation
	for _, a := range live {
		all = append(all, Allocation(a))
	}
	return all, errs.In("devmem.Allocations", err)
}

// TrackAllocations says whether later allocations on dev note the line that made them, for [Allocations].
// It is off at first, since it adds a walk of the call stack to each.
func TrackAllocations(dev *driver.Device, on bool) error {
	return errs.In("devmem.TrackAllocations", (*core.Device)(dev).TrackAllocations(on))
}
