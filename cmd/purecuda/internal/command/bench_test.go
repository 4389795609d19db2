package command

import (
	"context"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/purecuda/purecuda/cmd/purecuda/internal/cases"
	"github.com/purecuda/purecuda/cmd/purecuda/internal/results"
	"github.com/purecuda/purecuda/driver"
	"github.com/purecuda/purecuda/internal/optable/verify"
)

const twoCases = "\ufeffShapes\r\nName;Op;Elem;Rows;Cols;A;Note\r\n\"a, b\";transpose;4;9;5;;\r\nc;pad;3;9;5;16;odd\r\n"

func TestBenchCSV(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cases.csv")
	require.NoError(t, os.WriteFile(path, []byte(twoCases), 0o600))
	for _, device := range []string{"cpu", "emu"} {
		got := run(t, "", "bench -csv -calls 2 -device "+device+" -cases", path)
		require.Zero(t, got.code, got.err)
		records, err := csv.NewReader(strings.NewReader(got.out)).ReadAll()
		require.NoError(t, err)
		require.Len(t, records, 3)
		assert.Equal(t, []string{"name", "micros", "floor", "ratio"}, records[0])
		for i, name := range []string{"a, b", "c"} {
			assert.Equal(t, name, records[i+1][0])
			ratio, err := strconv.ParseFloat(records[i+1][3], 64)
			require.NoError(t, err)
			assert.Positive(t, ratio)
		}
		assert.Contains(t, got.err, "ignoring unknown columns: note\n"+device)
		assert.Contains(t, got.err, "2 measured, 0 failed; ratio: geometric mean")
	}
}

func TestBenchTable(t *testing.T) {
	got := run(t, "", "bench -device cpu -scale 1e-5 -run ^lift-[0-9]")
	assert.Zero(t, got.code)
	assert.Regexp(t, `^cpu: \d+ cores; median of 5 rounds of 10 calls\nname +micros +floor +ratio\nlift-1024( +[\d.]+){3}\nlift-4 .*\n\n2 measured`, got.out)
}

func TestWorstOfSweepCanBeRunAgain(t *testing.T) {
	const sweep = "bench -sweep 12 -seed 3 -scale 1e-5"
	got := run(t, "", sweep+" -device cpu -calls 1")
	require.Zero(t, got.code, got.err)
	summary, worst, _ := strings.Cut(got.out, "-run:\n")
	lines := strings.Split(strings.TrimSpace(worst), "\n")
	require.Len(t, lines, 1+worstListed)

	name, _, _ := strings.Cut(lines[1], ",")
	assert.Contains(t, summary, "("+name+")")
	assert.Equal(t, lines[0]+"\n"+lines[1]+"\n", run(t, "", sweep+" -list -run "+name).out)
	assert.Contains(t, run(t, worst, "bench -device cpu -calls 1 -cases -").out, "10 measured, 0 failed")
}

func TestAlgorithmsAreSummedUpApart(t *testing.T) {
	got := run(t, "", "bench -device cpu -scale 1e-5 -calls 1 -run ^(lift-[14]|sort-u32)")
	assert.Zero(t, got.code, got.err)
	assert.Regexp(t, `\n2 measured, 0 failed; .*\(lift.*\nand of the algorithms, 3 measured, 0 failed; .*\(sort`, got.out)
	assert.NotContains(t, run(t, "", "bench -algo -list").out, "transpose")
}

func TestNamesStayText(t *testing.T) {
	const file = "name,op,elem,rows,cols\n=1+1,copy,4,2,2\na;-b,copy,4,2,2\n"
	for _, output := range []string{"-csv", "-list"} {
		assert.Regexp(t, `\n'=1\+1,.*\na;'-b,`, run(t, file, "bench -device cpu -cases - "+output).out)
	}
}

func named(names ...string) []cases.Case {
	all := make([]cases.Case, len(names))
	for i, name := range names {
		all[i].Name = name
	}
	return all
}

func TestSecondCaseFails(t *testing.T) {
	for _, tc := range []struct {
		err          error
		code         int
		rows, stderr string
	}{
		{driver.ErrOutOfMemory, exitFailed, "b,,,\nc,3.0,2.0,1.500\n", "b: out of memory; -scale makes the cases smaller\n"},
		{verify.ErrWrong, exitWrong, "b,,,\nc,3.0,2.0,1.500\n", "b: wrong result\n"},
		{driver.ErrFault, exitFailed, "b,,,\n", "b: device fault\n"},
		{context.Canceled, exitInterrupted, "", ""},
	} {
		var out, stderr strings.Builder
		ctx, cancel := context.WithCancel(t.Context())
		err := measure(ctx, func(_ context.Context, c cases.Case) (results.Result, error) {
			if c.Name != "b" {
				return results.Result{Name: c.Name, Micros: 3, Floor: 2}, nil
			}
			if tc.code == exitInterrupted {
				cancel()
			}
			return results.Result{Name: c.Name}, tc.err
		}, newPrinter(Streams{Out: &out, Err: &stderr}, true, named("a", "b", "c")))
		cancel()
		assert.Equal(t, tc.code, exitCode(err), tc.err)
		assert.Equal(t, "a,3.0,2.0,1.500\n"+tc.rows, out.String())
		assert.Equal(t, tc.stderr, stderr.String())
	}
}

func TestProgress(t *testing.T) {
	var stderr strings.Builder
	p := newPrinter(Streams{Out: io.Discard, Err: &stderr}, false, named("a", "b"))
	p.lastProgress = time.Now().Add(time.Hour)
	p.starting(0)
	p.lastProgress = time.Time{}
	p.starting(1)
	assert.Equal(t, "[2/2] b\n", stderr.String())

	stderr.Reset()
	p.terminal = true
	p.starting(0)
	p.add(results.Result{}, nil)
	assert.Equal(t, "[1/2] a\r         \r", stderr.String())
}

func TestOutputThatFails(t *testing.T) {
	r, w := io.Pipe()
	r.CloseWithError(assert.AnError)
	for _, line := range []string{"version", "info", "bench -list", "bench -device cpu -scale 1e-6 -csv"} {
		var stderr strings.Builder
		assert.Equal(t, exitFailed, Run(t.Context(), strings.Fields(line), Streams{Out: w, Err: &stderr}), line)
		assert.Contains(t, stderr.String(), assert.AnError.Error(), line)
	}
}
