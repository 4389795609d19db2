package algobench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// program takes the element type, the import of algo and a call. It has no algorithm if the last two are empty.
const program = `package main

import (
	"context"
	"log"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/half"
	%[2]s
)

var _ half.Float16

type T = %[1]s

func main() {
	dev, err := driver.Default()
	if err == nil {
		err = dev.Run(context.Background(), func(s *driver.Stream) error {
			x, n, keep := devmem.Make[T](s, 1), devmem.Make[int64](s, 1), devmem.Make[bool](s, 1)
			_, _, _ = x, n, keep
			%[3]s
			return nil
		})
	}
	log.Print(err)
}
`

var sources = [][2]string{
	{"Reduce", "algo.Reduce(s, x, x, algo.Sum[T]())"}, {"ReduceRows", "algo.ReduceRows(s, x, x, algo.Sum[T]())"},
	{"ArgMax", "algo.ArgMax(s, n, x)"}, {"Scan", "algo.Scan(s, x, x, algo.Sum[T]())"}, {"Compact", "algo.Compact(s, x, n, x, keep)"},
	{"Sort", "algo.Sort(s, x, x)"}, {"SortPairs", "algo.SortPairs(s, x, n, x, n)"}, {"Histogram", "algo.Histogram(s, n, x, 0, 1)"},
	{"TopK", "algo.TopK(s, x, n, x)"}, {"Convert", "algo.Convert(s, n, x)"},
}

// binarySize builds the program in this module, through an overlay, and returns its bytes.
func binarySize(b *testing.B, elem, call string) int64 {
	dir, imported := b.TempDir(), ""
	if call != "" {
		imported = `"github.com/purecuda/purecuda/algo"`
	}
	source, overlay, binary := filepath.Join(dir, "main.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "program")
	require.NoError(b, os.WriteFile(source, fmt.Appendf(nil, program, elem, imported, call), 0o600))
	require.NoError(b, os.WriteFile(overlay, fmt.Appendf(nil, `{"Replace": {"program/main.go": %q}}`, source), 0o600))
	out, err := exec.CommandContext(b.Context(), "go", "build", "-overlay", overlay, "-o", binary, "./program").CombinedOutput()
	require.NoError(b, err, "%s", out)
	info, err := os.Stat(binary)
	require.NoError(b, err)
	return info.Size()
}

// BenchmarkGrowth reports what one call adds to a program, with its symbols and debug information.
// Elements of two bytes have the most kernels, since three kinds of number have that size.
func BenchmarkGrowth(b *testing.B) {
	if _, err := exec.LookPath("go"); err != nil {
		b.Skip("needs the go command")
	}
	for _, elem := range []string{"float32", "half.Float16"} {
		b.Run(strings.TrimPrefix(elem, "half."), func(b *testing.B) {
			without := binarySize(b, elem, "")
			for _, source := range sources {
				b.Run(source[0], func(b *testing.B) {
					var with int64
					for b.Loop() {
						with = binarySize(b, elem, source[1])
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(float64(with-without)/1e6, "MB")
				})
			}
		})
	}
}
