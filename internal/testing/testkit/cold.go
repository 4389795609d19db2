package testkit

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// childEnv is set in a process that Cold started.
const childEnv = "PURECUDA_BENCH_CHILD"

var millisecondsColumn = regexp.MustCompile(`([\d.]+) ms\b`)

// Cold reports what measure returns in a process that has compiled nothing, with the driver's cache off.
// The driver reads that setting when it starts, so each measurement is a new process.
func Cold(b *testing.B, measure func() time.Duration) {
	b.Helper()
	var times []float64
	for b.Loop() {
		if os.Getenv(childEnv) == "" {
			times = append(times, inChild(b))
		} else {
			times = append(times, measure().Seconds()*1000)
		}
	}
	b.ReportMetric(0, "ns/op")
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "ms")
}

func inChild(b *testing.B) (milliseconds float64) {
	b.Helper()
	self, err := os.Executable()
	require.NoError(b, err)
	pattern := "^" + strings.ReplaceAll(b.Name(), "/", "$/^") + "$"
	child := exec.CommandContext(b.Context(), self, "-test.run=^$", "-test.benchtime=1x", "-test.bench="+pattern)
	child.Env = append(os.Environ(), childEnv+"=1", "CUDA_CACHE_DISABLE=1")
	out, err := child.CombinedOutput()
	require.NoError(b, err, "%s", out)
	found := millisecondsColumn.FindSubmatch(out)
	require.NotNil(b, found, "%s", out)
	milliseconds, err = strconv.ParseFloat(string(found[1]), 64)
	require.NoError(b, err)
	return milliseconds
}
