package drivertest_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/devmem"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/driver/drivertest"
)

//go:generate ../../internal/ptx/interp/testdata/compile.sh ../../../../driver/drivertest/testdata/profile.cu ../../../../driver/drivertest/testdata/profile.ptx -arch=compute_80 -lineinfo

var cubin = flag.String("cubin", "", "launch the kernels of testdata/profile.cu from this `file` on a GPU, for ncu")

// profiled is the kernels of testdata/profile.cu on one device, with their arguments.
type profiled struct {
	module *driver.Module
	args   []any
}

func loadProfiled(t *testing.T, dev *driver.Device, path string) profiled {
	t.Helper()
	image, err := os.ReadFile(path)
	require.NoError(t, err)
	module, err := dev.LoadModule(image)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, module.Close()) })
	p, r := profiled{module: module}, rand.NewPCG(1, 2)
	for range 3 {
		values := make([]int32, 1<<14)
		for i := range values {
			values[i] = int32(r.Uint64() >> 34)
		}
		buffer, err := devmem.Upload(dev.Stream(), values)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, buffer.Free()) })
		p.args = append(p.args, buffer)
	}
	return p
}

func (p profiled) launch(name string) error { return p.launchOn(p.module.Device().Stream(), name) }

func (p profiled) launchOn(s *driver.Stream, name string) error {
	kernel, err := p.module.Kernel(name)
	if err != nil {
		return err
	}
	return kernel.Launch(s, driver.LaunchConfig{Grid: driver.Dim3{X: 4}, Block: driver.Dim3{X: 256}}, p.args...)
}

func profiledKernels(t *testing.T) (names []string) {
	t.Helper()
	ptx, err := os.ReadFile("testdata/profile.ptx")
	require.NoError(t, err)
	for _, match := range regexp.MustCompile(`\.entry (\w+)`).FindAllSubmatch(ptx, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// TestLaunchForNcu is what testdata/record.sh runs under ncu.
func TestLaunchForNcu(t *testing.T) {
	if *cubin == "" {
		t.Skip("needs a GPU, and -cubin")
	}
	dev := drivertest.RealGPU(t)
	p := loadProfiled(t, dev, *cubin)
	for _, name := range profiledKernels(t) {
		require.NoError(t, p.launch(name))
	}
	require.NoError(t, dev.Stream().Sync())
}

// readNcu returns the rows of a file that testdata/record.sh wrote.
func readNcu(t *testing.T, name string) [][]string {
	t.Helper()
	file, err := os.ReadFile("testdata/" + name + ".csv.gz")
	require.NoError(t, err)
	text, err := gzip.NewReader(bytes.NewReader(file))
	require.NoError(t, err)
	r := csv.NewReader(text)
	r.FieldsPerRecord, r.LazyQuotes = -1, true
	rows, err := r.ReadAll()
	require.NoError(t, err)
	return rows
}

// total adds up the columns of a row whose headings match.
func total(t *testing.T, headings, row []string, pattern string) (sum int64) {
	t.Helper()
	matches := regexp.MustCompile("^(" + pattern + ")$").MatchString
	for i, heading := range headings {
		if matches(heading) {
			n, err := strconv.ParseInt(strings.ReplaceAll(row[i], ",", ""), 10, 64)
			require.NoError(t, err, heading)
			sum += n
		}
	}
	return sum
}

func profileAll(t *testing.T) map[string]drivertest.LaunchProfile {
	t.Helper()
	dev, profiles := drivertest.NewGPU(t), map[string]drivertest.LaunchProfile{}
	kernels := loadProfiled(t, dev, "testdata/profile.ptx")
	for _, name := range profiledKernels(t) {
		launches, err := drivertest.Profile(dev, func() error { return kernels.launch(name) })
		require.NoError(t, err)
		profiles[name] = launches[0]
	}
	return profiles
}

func TestProfileAgreesWithTheHardwareCounters(t *testing.T) {
	profiles, rows := profileAll(t), readNcu(t, "ncu_kernels")
	headings, kernels := rows[0], rows[2:]
	require.Len(t, kernels, len(profiles))
	for _, row := range kernels {
		p := profiles[row[slices.Index(headings, "Kernel Name")]]
		counter := func(pattern string) int64 { return total(t, headings, row, pattern+`\.sum`) }
		assert.Equal(t, counter(`l1tex__t_requests_pipe_lsu_mem_global_op_\w+`), p.GlobalRequests, p.Kernel)
		assert.InEpsilon(t, counter(`l1tex__t_sectors_pipe_lsu_mem_global_op_\w+`), p.GlobalSectors, map[string]float64{"scatter_add": 0.02}[p.Kernel], p.Kernel)
		assert.Equal(t, counter("l1tex__data_bank_conflicts_pipe_lsu_mem_shared"), p.BankConflicts, p.Kernel)
		lanes := float64(counter("smsp__thread_inst_executed_pred_on")) / float64(counter("smsp__inst_executed"))
		t.Logf("%s: %.1f active lanes; ncu has %.1f", p.Kernel, p.ActiveLanes(), lanes)
		if !slices.Contains(otherInstructions, p.Kernel) {
			assert.InEpsilon(t, lanes, p.ActiveLanes(), 0.05, p.Kernel)
		}
	}
}

// ncu averages active lanes over machine instructions. In these kernels, enough of those have few lanes or none,
// where the PTX has a branch or nothing, to move the average by more than 5%.
var otherInstructions = []string{"copy_shifted", "ragged_rows", "branches", "sum_strided", "sum_doubles", "load_fragments"}

func TestProfileAgreesWithNcuByLine(t *testing.T) {
	profiles, compared, sameLanes := profileAll(t), 0, 0
	var file, kernel string
	var headings []string
	for _, row := range readNcu(t, "ncu_lines") {
		switch row[0] {
		case "File Path":
			file = row[1]
		case "Function Name":
			kernel = row[1]
		case "Line No":
			headings = row
		}
		// The rest are headings, machine instructions, and lines that reach no memory.
		number, err := strconv.Atoi(row[0])
		if err != nil || path.Base(file) != "profile.cu" || total(t, headings, row, "L2 Theoretical Sectors Global|L1 Wavefronts Shared") == 0 {
			continue
		}
		lines, where := profiles[kernel].Lines, fmt.Sprintf("%s, line %d", kernel, number)
		i := slices.IndexFunc(lines, func(l drivertest.LineProfile) bool { return l.Line == number })
		require.GreaterOrEqual(t, i, 0, where)
		assert.Equal(t, total(t, headings, row, "L2 Theoretical Sectors Global"), lines[i].GlobalSectors, where)
		assert.Equal(t, total(t, headings, row, "L1 Wavefronts Shared Excessive"), lines[i].BankConflicts, where)
		lanes := float64(total(t, headings, row, "Predicated-On Thread Instructions Executed")) / float64(total(t, headings, row, "Instructions Executed"))
		if compared++; math.Abs(lines[i].ActiveLanes()/lanes-1) <= 0.05 {
			sameLanes++
		}
	}
	assert.Equal(t, 51, compared)
	assert.GreaterOrEqual(t, sameLanes, 43, "lines whose active lanes are within 5%; see otherInstructions")
}
