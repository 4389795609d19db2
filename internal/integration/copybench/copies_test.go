package copybench

import (
	"fmt"
	"testing"
	"time"

	"github.com/purecuda/purecuda/driver/drivertest"
)

const kib, mib, gib = 1 << 10, 1 << 20, 1 << 30

func sizeName(bytes int) string {
	if bytes < mib {
		return fmt.Sprint(bytes/kib, "KiB")
	}
	return fmt.Sprint(bytes/mib, "MiB")
}

// contenders returns a copy with a plain slice, and the two that it is set against.
// For rows, the pinned copy transposes nothing.
func (r *rig) contenders(layout string, up bool) (plain, pinned, byDriver copier) {
	plain, pinned, byDriver = r.dense(up, false), r.dense(up, true), r.byDriver(up, layout == "strided")
	switch layout {
	case "strided":
		plain, pinned = r.strided(up, false), r.strided(up, true)
	case "rows":
		plain, byDriver = r.rows(up), r.rowsByDriver(up)
	}
	if !up {
		pinned = thenSync(pinned)
	}
	return plain, pinned, byDriver
}

// BenchmarkCopies gives the speed of copies with plain slices, and its ratios to that of pinned memory and of
// the driver's own copy of the same slice. Run it with -benchtime 1x.
func BenchmarkCopies(b *testing.B) {
	const crowd = 64
	r := newRig(b, drivertest.RealGPU(b), gib, crowd)
	for _, c := range []struct {
		name, layout string
		load
		least, most int
	}{
		{"dense", "dense", load{goroutines: 1}, 4 * kib, gib},
		{"strided", "strided", load{goroutines: 1}, 4 * kib, 256 * mib},
		{"rows", "rows", load{goroutines: 1}, 64 * kib, 256 * mib},
		{"64-goroutines", "dense", load{goroutines: crowd}, 64 * kib, 64 * mib},
		{"after-a-pause", "dense", load{goroutines: 1, pause: 3 * time.Millisecond}, 256 * kib, 64 * mib},
	} {
		for bytes := c.least; bytes <= c.most; bytes *= 4 {
			b.Run(c.name+"/"+sizeName(bytes), func(b *testing.B) {
				for b.Loop() {
					for _, direction := range []string{"up", "down"} {
						plain, pinned, byDriver := r.contenders(c.layout, direction == "up")
						speeds := r.speeds(b, bytes, c.load, plain, pinned, byDriver)
						b.ReportMetric(speeds[0], direction+"-GB/s")
						b.ReportMetric(speeds[0]/speeds[1], direction+"/pinned")
						b.ReportMetric(speeds[0]/speeds[2], direction+"/driver")
					}
				}
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}
