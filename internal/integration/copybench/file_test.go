package copybench

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver/drivertest"
	. "github.com/purecuda/purecuda/internal/testing/testkit"
)

// BenchmarkFile copies between a cached file and the device, and gives the time over that of the file's
// reads or writes alone, through one small buffer. Where the bus overlaps them fully, that is 1.
func BenchmarkFile(b *testing.B) {
	const size = 128 * mib
	s, buffer := Stream(b, drivertest.RealGPU(b)), make([]byte, mib)
	x, file := Alloc[byte](b, s, size), Keep(b, Must(os.Create(filepath.Join(b.TempDir(), "data"))))
	Must(devmem.CopyToWriter(s, file, x))
	alone := func(move func([]byte, int64) (int, error)) func() error {
		return func() error {
			for at := int64(0); at < size; at += mib {
				require.Equal(b, mib, Must(move(buffer, at)))
			}
			return nil
		}
	}
	times := Compare(b, s,
		func() error { return Err(devmem.CopyFromReader(s, x, io.NewSectionReader(file, 0, size))) }, alone(file.ReadAt),
		func() error { return Err(devmem.CopyToWriter(s, io.NewOffsetWriter(file, 0), x)) }, alone(file.WriteAt))
	b.ReportMetric(size/1e9/times[0], "read-GB/s")
	b.ReportMetric(times[0]/times[1], "x-read")
	b.ReportMetric(size/1e9/times[2], "write-GB/s")
	b.ReportMetric(times[2]/times[3], "x-write")
}
